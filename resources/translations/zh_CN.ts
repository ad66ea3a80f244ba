<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN" sourcelanguage="en">
<context>
    <name>said</name>
    <message>
        <source> and </source>
        <translation>，并</translation>
    </message>
    <message>
        <source>%1  (in %2)</source>
        <translation>%1（位于 %2）</translation>
    </message>
    <message>
        <source>%1 %2 failed: %3</source>
        <translation>%1 %2 失败：%3</translation>
    </message>
    <message>
        <source>%1 %2, which no card is blamed for: %3.</source>
        <translation>%1 %2，不归咎于任何卡片：%3。</translation>
    </message>
    <message>
        <source>%1 (%2) may have left a step half done.</source>
        <translation>%1（%2）可能有一步只做了一半。</translation>
    </message>
    <message>
        <source>%1 (doc test)</source>
        <translation>%1 (doc test)</translation>
    </message>
    <message>
        <source>%1 (not found)</source>
        <translation>%1（未找到）</translation>
    </message>
    <message>
        <source>%1 A person&apos;s help is needed.</source>
        <translation>%T1 需要有人协助。</translation>
    </message>
    <message>
        <source>%1 `kanban worktree repair` keeps them, and puts it back.</source>
        <translation>%T1 `kanban worktree repair` 会保留这些文件，并将其切回。</translation>
    </message>
    <message>
        <source>%1 ago, %2 %3%4</source>
        <translation>%1 ago, %2 %3%4</translation>
    </message>
    <message>
        <source>%1 already has a board.</source>
        <translation>%1 已有看板。</translation>
    </message>
    <message>
        <source>%1 already waits for %2, so neither could ever start.</source>
        <translation>%1已在等待%2，这样两者都将无法开始。</translation>
    </message>
    <message>
        <source>%1 asks for a review</source>
        <translation>%1 请求审阅</translation>
    </message>
    <message>
        <source>%1 began %2 and did not finish.</source>
        <translation>%1 开始了%T2，但没有完成。</translation>
    </message>
    <message>
        <source>%1 belongs to the board or to git, and cannot be a card&apos;s work.</source>
        <translation>%1 属于看板或 git，不能算作卡片的工作。</translation>
    </message>
    <message>
        <source>%1 blocked the card</source>
        <translation>%1 把卡片标为受阻</translation>
    </message>
    <message>
        <source>%1 broken</source>
        <translation>%1 broken</translation>
    </message>
    <message>
        <source>%1 by %2</source>
        <translation>%1 by %2</translation>
    </message>
    <message>
        <source>%1 cancelled the card</source>
        <translation>%1 取消了卡片</translation>
    </message>
    <message>
        <source>%1 cannot be claimed yet.</source>
        <translation>%1暂时不能认领。</translation>
    </message>
    <message>
        <source>%1 cannot be read as JUnit XML: %2</source>
        <translation>无法把 %1 读作 JUnit XML：%2</translation>
    </message>
    <message>
        <source>%1 cannot be read: %2</source>
        <translation>无法读取 %1：%T2</translation>
    </message>
    <message>
        <source>%1 cannot be read: %2.</source>
        <translation>无法读取 %1：%T2。</translation>
    </message>
    <message>
        <source>%1 cannot be set: a custom agent needs a name of its own.</source>
        <translation>无法设置 %1：自定义智能体需要自己的名称。</translation>
    </message>
    <message>
        <source>%1 cannot move to %2: it waits for %3.</source>
        <translation>%1不能移到 %2：它在等待%3。</translation>
    </message>
    <message>
        <source>%1 changed in your checkout</source>
        <translation>你的检出目录中 %1 有改动</translation>
    </message>
    <message>
        <source>%1 claimed the card</source>
        <translation>%1 认领了卡片</translation>
    </message>
    <message>
        <source>%1 could not be installed.</source>
        <translation>无法安装 %1。</translation>
    </message>
    <message>
        <source>%1 could not be removed.</source>
        <translation>无法移除 %1。</translation>
    </message>
    <message>
        <source>%1 could not be run.</source>
        <translation>无法运行%T1。</translation>
    </message>
    <message>
        <source>%1 could not make an environment for the worktree.</source>
        <translation>%1 无法为工作树创建环境。</translation>
    </message>
    <message>
        <source>%1 could not run: %2.</source>
        <translation>%1 无法运行：%2。</translation>
    </message>
    <message>
        <source>%1 counts one as work.</source>
        <translation>%1 可将其算作工作。</translation>
    </message>
    <message>
        <source>%1 counts only in your own settings, not in a board&apos;s.</source>
        <translation>%1 只在你自己的设置中有效，在看板的设置中无效。</translation>
    </message>
    <message>
        <source>%1 defined the card</source>
        <translation>%1 定义了卡片</translation>
    </message>
    <message>
        <source>%1 did not split the text.</source>
        <translation>%1 未能拆分文本。</translation>
    </message>
    <message>
        <source>%1 differs from its journal (%2), as after an edit outside the app.</source>
        <translation>%1与其日志不一致（%2），可能在应用之外被编辑过。</translation>
    </message>
    <message>
        <source>%1 does not have the commit that it landed as.</source>
        <translation>%1 上没有它合入时的提交。</translation>
    </message>
    <message>
        <source>%1 does not wait for %2.</source>
        <translation>%1并不等待 %2。</translation>
    </message>
    <message>
        <source>%1 ended its session</source>
        <translation>%1 结束了会话</translation>
    </message>
    <message>
        <source>%1 failed %L2 times in a row.</source>
        <translation>%1 连续失败了 %2 次。</translation>
    </message>
    <message>
        <source>%1 failed, %L2</source>
        <translation>%T1失败，%2</translation>
    </message>
    <message>
        <source>%1 failed.</source>
        <translation>%1 失败。</translation>
    </message>
    <message>
        <source>%1 fails %2, though none of its tests does.</source>
        <translation>%1 %T2失败，但其中没有测试失败。</translation>
    </message>
    <message>
        <source>%1 fails %2, with no result for each test.</source>
        <translation>%1 %T2失败，且没有逐个测试的结果。</translation>
    </message>
    <message>
        <source>%1 fails on %2 too, so it says nothing of this work.</source>
        <translation>%1 在 %2 上同样失败，因此无法说明这项工作的好坏。</translation>
    </message>
    <message>
        <source>%1 fails on %2 too.</source>
        <translation>%1 在 %2 上同样失败。</translation>
    </message>
    <message>
        <source>%1 fails on %2, though none of its tests does.</source>
        <translation>%1 在 %2 上失败，但其中没有测试失败。</translation>
    </message>
    <message>
        <source>%1 fails on %2, with no result for each test.</source>
        <translation>%1 在 %2 上失败，且没有逐个测试的结果。</translation>
    </message>
    <message>
        <source>%1 fails on the base too, in something other than its tests.</source>
        <translation>%1 在基准上同样失败，且不是因为其测试。</translation>
    </message>
    <message>
        <source>%1 finished the implementation</source>
        <translation>%1 完成了实现</translation>
    </message>
    <message>
        <source>%1 found no tests in the project.</source>
        <translation>%1 在项目中没有找到测试。</translation>
    </message>
    <message>
        <source>%1 from %2</source>
        <translation>%1 from %2</translation>
    </message>
    <message>
        <source>%1 gained %2</source>
        <translation>%1 新增了 %2</translation>
    </message>
    <message>
        <source>%1 gave no valid cards in three tries (%2).</source>
        <translation>%1 三次都没有给出有效的卡片（%2）。</translation>
    </message>
    <message>
        <source>%1 gave no valid checks in three tries (%2).</source>
        <translation>%1 三次尝试都没有给出有效的检查（%2）。</translation>
    </message>
    <message>
        <source>%1 gave the verdict %2</source>
        <translation>%1 给出了结论 %2</translation>
    </message>
    <message>
        <source>%1 git %2 said: %3</source>
        <translation>%T1 git %2 的输出：%3</translation>
    </message>
    <message>
        <source>%1 had reached %2%.</source>
        <translation>%1 的进度已达 %2%。</translation>
    </message>
    <message>
        <source>%1 has a merge conflict, and one side cannot be read: %2.</source>
        <translation>%1 有合并冲突，且其中一方无法读取：%T2。</translation>
    </message>
    <message>
        <source>%1 has a merge conflict.</source>
        <translation>%1 有合并冲突。</translation>
    </message>
    <message>
        <source>%1 has a password or an unusual compression.</source>
        <translation>%1 设有密码，或使用了不常见的压缩方式。</translation>
    </message>
    <message>
        <source>%1 has a ticket already: %2.</source>
        <translation>%1已有工单：%2。</translation>
    </message>
    <message>
        <source>%1 has all of its work already.</source>
        <translation>%1 已包含它的全部工作。</translation>
    </message>
    <message>
        <source>%1 has been used with a server&apos;s board, but is connected to none.</source>
        <translation>%1 曾用于服务器看板，但目前未连接任何服务器。</translation>
    </message>
    <message>
        <source>%1 has changed the %2 of %3 since.</source>
        <translation>此后 %1 修改了%3的%T2。</translation>
    </message>
    <message>
        <source>%1 has edits in its worktree that no check has run on: %2.</source>
        <translation>%1的工作树中有未经检查的编辑：%2。</translation>
    </message>
    <message>
        <source>%1 has no CSV file in it.</source>
        <translation>%1 中没有 CSV 文件。</translation>
    </message>
    <message>
        <source>%1 has no branch of its own with work on it.</source>
        <translation>%1没有带有工作的专属分支。</translation>
    </message>
    <message>
        <source>%1 has no issues.csv, but %2.</source>
        <translation>%1 中没有 issues.csv，只有 %2。</translation>
    </message>
    <message>
        <source>%1 has no landing to revert.</source>
        <translation>%1没有可还原的合入。</translation>
    </message>
    <message>
        <source>%1 has no row of headings.</source>
        <translation>%1 没有表头行。</translation>
    </message>
    <message>
        <source>%1 has run on this very code, and that result holds.</source>
        <translation>%1 已在同一份代码上运行过，其结果仍然有效。</translation>
    </message>
    <message>
        <source>%1 has taken its ticket.</source>
        <translation>%T1 已领取其工单。</translation>
    </message>
    <message>
        <source>%1 has the same id as %2.</source>
        <translation>%1 与 %2 的 ID 相同。</translation>
    </message>
    <message>
        <source>%1 holds %2, so our changes to it wait.</source>
        <translation>%1 正持有 %2，我们的更改暂缓发送。</translation>
    </message>
    <message>
        <source>%1 holds it at its source.</source>
        <translation>%T1 正在来源处持有它。</translation>
    </message>
    <message>
        <source>%1 in %2</source>
        <translation>%1 in %2</translation>
    </message>
    <message>
        <source>%1 in %2/</source>
        <translation>%2/ 中的 %T1</translation>
    </message>
    <message>
        <source>%1 in the %2 settings</source>
        <translation>%T2设置中的%T1</translation>
    </message>
    <message>
        <source>%1 is %2 in ours and %3 in theirs</source>
        <translation>%1 在我方为 %2，在对方为 %3</translation>
    </message>
    <message>
        <source>%1 is %2.</source>
        <translation>%1%T2。</translation>
    </message>
    <message>
        <source>%1 is %2: %3.</source>
        <translation>%1%T2：%3。</translation>
    </message>
    <message>
        <source>%1 is a damaged zip file: %2.</source>
        <translation>%1 是已损坏的 zip 文件：%2。</translation>
    </message>
    <message>
        <source>%1 is a link.</source>
        <translation>%1 是链接。</translation>
    </message>
    <message>
        <source>%1 is a workbook or a document, not CSV.</source>
        <translation>%1 是工作簿或文档，不是 CSV。</translation>
    </message>
    <message>
        <source>%1 is being checked or landed.</source>
        <translation>%1正在检查或合入。</translation>
    </message>
    <message>
        <source>%1 is connected to no server.</source>
        <translation>%1 未连接任何服务器。</translation>
    </message>
    <message>
        <source>%1 is done, but %2 The fix brings it back for review.</source>
        <translation>%1已完成，但%T2修复会将其退回审阅。</translation>
    </message>
    <message>
        <source>%1 is done, with none of its criteria ticked.</source>
        <translation>%1已完成，但没有勾选任何标准。</translation>
    </message>
    <message>
        <source>%1 is from a write that was cut off.</source>
        <translation>%1 是一次中断的写入留下的。</translation>
    </message>
    <message>
        <source>%1 is full, so no new work starts.</source>
        <translation>%1 已满，因此不会开始新的工作。</translation>
    </message>
    <message>
        <source>%1 is full.</source>
        <translation>%1 已满。</translation>
    </message>
    <message>
        <source>%1 is full: its limit is %2.</source>
        <translation>%1 已满：其上限为 %2。</translation>
    </message>
    <message>
        <source>%1 is held by %2, at %3%.</source>
        <translation>%1由 %2 持有，进度 %3%。</translation>
    </message>
    <message>
        <source>%1 is held by %2.</source>
        <translation>%1由 %2 持有。</translation>
    </message>
    <message>
        <source>%1 is in %2.</source>
        <translation>%1位于 %2。</translation>
    </message>
    <message>
        <source>%1 is in no git repository, so there is nothing to merge.</source>
        <translation>%1 不在 git 仓库中，因此没有可合并的内容。</translation>
    </message>
    <message>
        <source>%1 is in no git repository.</source>
        <translation>%1 不在任何 git 仓库中。</translation>
    </message>
    <message>
        <source>%1 is inside a submodule.</source>
        <translation>%1 位于子模块内。</translation>
    </message>
    <message>
        <source>%1 is left out: %2.</source>
        <translation>已略过 %1：%T2。</translation>
    </message>
    <message>
        <source>%1 is no Backlog.md folder: it has no tasks/ or backlog/tasks/ with tasks.</source>
        <translation>%1 不是 Backlog.md 文件夹：其中没有包含任务的 tasks/ 或 backlog/tasks/。</translation>
    </message>
    <message>
        <source>%1 is no checkout of a git repository.</source>
        <translation>%1 不是 git 仓库的工作目录。</translation>
    </message>
    <message>
        <source>%1 is not UTF-8 text (line %L2).</source>
        <translation>%1 不是 UTF-8 文本（第 %2 行）。</translation>
    </message>
    <message>
        <source>%1 is not UTF-8 text: it has zero bytes, as UTF-16 does.</source>
        <translation>%1 不是 UTF-8 文本：它像 UTF-16 一样含有零字节。</translation>
    </message>
    <message>
        <source>%1 is not a card&apos;s id.</source>
        <translation>%1不是卡片的 ID。</translation>
    </message>
    <message>
        <source>%1 is not a commit of this card&apos;s on this machine.</source>
        <translation>%1 不是此卡片在这台电脑上的提交。</translation>
    </message>
    <message>
        <source>%1 is not a duration such as 30m, 2h or 1h30m.</source>
        <translation>%1不是 30m、2h 或 1h30m 这样的时长。</translation>
    </message>
    <message>
        <source>%1 is not a model&apos;s name.</source>
        <translation>%1 不是模型名称。</translation>
    </message>
    <message>
        <source>%1 is not a plan of %2.</source>
        <translation>%1 不是%2的计划。</translation>
    </message>
    <message>
        <source>%1 is not a repository&apos;s address, or a name such as owner/project.</source>
        <translation>%1 不是仓库地址，也不是 owner/project 这样的名称。</translation>
    </message>
    <message>
        <source>%1 is not a setting.</source>
        <translation>%1 不是设置项。</translation>
    </message>
    <message>
        <source>%1 is not a table with a column of titles.</source>
        <translation>%1 不是带有标题列的表格。</translation>
    </message>
    <message>
        <source>%1 is not a time of day such as 07:00 or 7am.</source>
        <translation>%1不是 07:00 或 7am 这样的时刻。</translation>
    </message>
    <message>
        <source>%1 is not applied.</source>
        <translation>%1 未被应用。</translation>
    </message>
    <message>
        <source>%1 is not cancelled.</source>
        <translation>%1未被取消。</translation>
    </message>
    <message>
        <source>%1 is not epoch milliseconds, or a date such as 2026-12-25.</source>
        <translation>%1不是毫秒时间戳，也不是 2026-12-25 这样的日期。</translation>
    </message>
    <message>
        <source>%1 is not executable</source>
        <translation>%1 不可执行</translation>
    </message>
    <message>
        <source>%1 is not in a git repository, so a card cannot have a branch of its own.</source>
        <translation>%1 不在 git 仓库中，因此卡片无法拥有自己的分支。</translation>
    </message>
    <message>
        <source>%1 is not in a git repository.</source>
        <translation>%1 不在 git 仓库中。</translation>
    </message>
    <message>
        <source>%1 is not on your PATH</source>
        <translation>%1 不在你的 PATH 中</translation>
    </message>
    <message>
        <source>%1 is not on your PATH.</source>
        <translation>%1 不在你的 PATH 中。</translation>
    </message>
    <message>
        <source>%1 is not one of %2.</source>
        <translation>%1 不是 %2 之一。</translation>
    </message>
    <message>
        <source>%1 is not the name of a board&apos;s folder.</source>
        <translation>%1不是看板文件夹的名称。</translation>
    </message>
    <message>
        <source>%1 is not the name of a card file.</source>
        <translation>%1不是卡片文件的名称。</translation>
    </message>
    <message>
        <source>%1 is not ticked.</source>
        <translation>%1未被勾选。</translation>
    </message>
    <message>
        <source>%1 is not up to 80 letters, digits, `-`, `_` or `.`.</source>
        <translation>%1 不符合要求：最多 80 个字母、数字、`-`、`_` 或 `.`。</translation>
    </message>
    <message>
        <source>%1 is not waiting for an answer.</source>
        <translation>%1没有在等待回答。</translation>
    </message>
    <message>
        <source>%1 is on the board already.</source>
        <translation>%1已在看板上。</translation>
    </message>
    <message>
        <source>%1 is over the limit of %L2 columns.</source>
        <translation>%1 超过了 %2 列的上限。</translation>
    </message>
    <message>
        <source>%1 is over the limit of 2 MB for a card.</source>
        <translation>%1 超过了每张卡片 2 MB 的上限。</translation>
    </message>
    <message>
        <source>%1 is ticked already.</source>
        <translation>%1已被勾选。</translation>
    </message>
    <message>
        <source>%1 keeps changing on disk.</source>
        <translation>%1 在磁盘上不断变化。</translation>
    </message>
    <message>
        <source>%1 keeps changing.</source>
        <translation>%1一直在变动。</translation>
    </message>
    <message>
        <source>%1 kept moving while the checks ran.</source>
        <translation>检查运行期间 %1 一直在变动。</translation>
    </message>
    <message>
        <source>%1 made it ready</source>
        <translation>%1 把它设为就绪</translation>
    </message>
    <message>
        <source>%1 moved just now.</source>
        <translation>%1 刚刚有变动。</translation>
    </message>
    <message>
        <source>%1 must be %2.</source>
        <translation>%1 必须是%T2。</translation>
    </message>
    <message>
        <source>%1 needs an answer</source>
        <translation>%1 需要回答</translation>
    </message>
    <message>
        <source>%1 needs some text.</source>
        <translation>%T1需要内容。</translation>
    </message>
    <message>
        <source>%1 no longer has its work: commit %2 %3.</source>
        <translation>%1 上已没有它的工作：提交 %2 %T3。</translation>
    </message>
    <message>
        <source>%1 on %2, %3</source>
        <translation>%1 on %2, %3</translation>
    </message>
    <message>
        <source>%1 passed</source>
        <translation>%T1通过</translation>
    </message>
    <message>
        <source>%1 printed, for %2: %3</source>
        <translation>%1 在%T2阶段输出：%3</translation>
    </message>
    <message>
        <source>%1 proposed no checks.</source>
        <translation>%1 没有提议任何检查。</translation>
    </message>
    <message>
        <source>%1 put it in Done without the app&apos;s checks or a person&apos;s review.</source>
        <translation>%1 未经应用检查或人工审阅就把它放入了完成列。</translation>
    </message>
    <message>
        <source>%1 released the card</source>
        <translation>%1 释放了卡片</translation>
    </message>
    <message>
        <source>%1 reopened the card</source>
        <translation>%1 重新打开了卡片</translation>
    </message>
    <message>
        <source>%1 reported tests on the base, and none here.</source>
        <translation>%1 在基准上报告了测试，在这里却没有。</translation>
    </message>
    <message>
        <source>%1 rests in %2.</source>
        <translation>%1停留在 %2。</translation>
    </message>
    <message>
        <source>%1 runs no tests.</source>
        <translation>%1 没有运行任何测试。</translation>
    </message>
    <message>
        <source>%1 sent a reply of a shape that is not known: %2.</source>
        <translation>%1 的回复格式无法识别：%2。</translation>
    </message>
    <message>
        <source>%1 started %2</source>
        <translation>%1 开始了%T2</translation>
    </message>
    <message>
        <source>%1 stopped renewing its lease.</source>
        <translation>%1 已停止续期其租约。</translation>
    </message>
    <message>
        <source>%1 takes %2 off %3.</source>
        <translation>%1 已将 %2 从 %3 上撤下。</translation>
    </message>
    <message>
        <source>%1 took over %2</source>
        <translation>%1 接手了%T2</translation>
    </message>
    <message>
        <source>%1 took the card from it.</source>
        <translation>%1 从它手中接过了卡片。</translation>
    </message>
    <message>
        <source>%1 triaged the card</source>
        <translation>%1 分诊了卡片</translation>
    </message>
    <message>
        <source>%1 until %2</source>
        <translation>%T1，直到 %2</translation>
    </message>
    <message>
        <source>%1 waits for %2, which is not on the board and so is ignored.</source>
        <translation>%1等待的 %2 不在看板上，因此被忽略。</translation>
    </message>
    <message>
        <source>%1 waits for an answer: %2</source>
        <translation>%1正在等待回答：%2</translation>
    </message>
    <message>
        <source>%1 was copied or installed by the app, and is never committed.</source>
        <translation>%1 由应用复制或安装，永远不会被提交。</translation>
    </message>
    <message>
        <source>%1 was cut off</source>
        <translation>%1 被中断</translation>
    </message>
    <message>
        <source>%1 was deleted; it was at %2</source>
        <translation>%1 已被删除，原先位于 %2</translation>
    </message>
    <message>
        <source>%1 was lost</source>
        <translation>%1 已失联</translation>
    </message>
    <message>
        <source>%1 was moved from %2 to %3</source>
        <translation>%1 已从 %2 移到 %3</translation>
    </message>
    <message>
        <source>%1 was not found.</source>
        <translation>未找到 %1。</translation>
    </message>
    <message>
        <source>%1 was not found: %2 is not a program.</source>
        <translation>未找到 %1：%2 不是程序。</translation>
    </message>
    <message>
        <source>%1 was not moved.</source>
        <translation>%1未被移动。</translation>
    </message>
    <message>
        <source>%1 was not saved</source>
        <translation>%1未保存</translation>
    </message>
    <message>
        <source>%1 won a clash</source>
        <translation>冲突以 %1 为准</translation>
    </message>
    <message>
        <source>%1 works on files, so it is done in the project&apos;s folder on the server.</source>
        <translation>%1 直接处理文件，因此需在服务器上的项目文件夹中执行。</translation>
    </message>
    <message>
        <source>%1 — by %2&apos;s account: %3</source>
        <translation>%1 — by %2&apos;s account: %3</translation>
    </message>
    <message>
        <source>%1, after %2 to fix it.</source>
        <translation>%T1（已进行 %T2修复）。</translation>
    </message>
    <message>
        <source>%1, from %2 at %3.</source>
        <translation>%1，起自 %2 的 %3。</translation>
    </message>
    <message>
        <source>%1, line %2</source>
        <translation>%1，第 %2 行</translation>
    </message>
    <message>
        <source>%1, line %L2: a cell is over the limit of 2 MB for a card.</source>
        <translation>%1 第 %2 行：有单元格超过了每张卡片 2 MB 的上限。</translation>
    </message>
    <message>
        <source>%1, line %L2: a quoted cell is not closed, or has text after its closing quote.</source>
        <translation>%1 第 %2 行：带引号的单元格没有闭合，或闭合引号后还有文字。</translation>
    </message>
    <message>
        <source>%1, not applied: %2 does not take it</source>
        <translation>%T1，未应用：%2 不支持</translation>
    </message>
    <message>
        <source>%1, once merged with %2.</source>
        <translation>与 %2 合并后：%T1。</translation>
    </message>
    <message>
        <source>%1, removed line %2</source>
        <translation>%1，已删除的第 %2 行</translation>
    </message>
    <message>
        <source>%1, rewritten</source>
        <translation>%1, rewritten</translation>
    </message>
    <message>
        <source>%1.jsonl has events of an unknown type: %2.</source>
        <translation>%1.jsonl 含有未知类型的事件：%2。</translation>
    </message>
    <message>
        <source>%1.jsonl: %2 cannot be read.</source>
        <translation>%1.jsonl：有 %T2无法读取。</translation>
    </message>
    <message>
        <source>%1.md is another card&apos;s file.</source>
        <translation>%1.md 是另一张卡片的文件。</translation>
    </message>
    <message>
        <source>%1: %2 Its two sides can be merged by field.</source>
        <translation>%1：%T2双方内容可按字段合并。</translation>
    </message>
    <message>
        <source>%1: The card or its code has changed since the checks ran.</source>
        <translation>%T1：检查运行后，卡片或其代码有改动。</translation>
    </message>
    <message>
        <source>%1: is required when decision is %2</source>
        <translation>%1: is required when decision is %2</translation>
    </message>
    <message>
        <source>%1: it would be over the limit of 2 MB for a card.</source>
        <translation>%T1：它将超过每张卡片 2 MB 的上限。</translation>
    </message>
    <message>
        <source>%1: its usage could not be read.</source>
        <translation>%1：无法读取其用量。</translation>
    </message>
    <message>
        <source>%1: must be left out when decision is %2</source>
        <translation>%1: must be left out when decision is %2</translation>
    </message>
    <message>
        <source>%1: passed over, %2</source>
        <translation>%1：已跳过，%T2</translation>
    </message>
    <message>
        <source>%1; nothing else is left.</source>
        <translation>%T1，此外没有其他工作。</translation>
    </message>
    <message>
        <source>%1aiLoopCliFallbackOrder: fallback is turned off there.</source>
        <translation>%1aiLoopCliFallbackOrder：那里关闭了后备。</translation>
    </message>
    <message>
        <source>%L1 %2, %3</source>
        <translation>%T2 %1 次，%T3</translation>
    </message>
    <message>
        <source>%L1 attempt</source>
        <translation>%1 次尝试</translation>
    </message>
    <message>
        <source>%L1 attempts</source>
        <translation>%1 次尝试</translation>
    </message>
    <message>
        <source>%L1 blocked</source>
        <translation>受阻 %1</translation>
    </message>
    <message>
        <source>%L1 board</source>
        <translation>%1 个看板</translation>
    </message>
    <message>
        <source>%L1 boards</source>
        <translation>%1 个看板</translation>
    </message>
    <message>
        <source>%L1 byte</source>
        <translation>%1 字节</translation>
    </message>
    <message>
        <source>%L1 bytes</source>
        <translation>%1 字节</translation>
    </message>
    <message>
        <source>%L1 card</source>
        <translation>%1 张卡片</translation>
    </message>
    <message>
        <source>%L1 card waits</source>
        <translation>%1 张卡片在等待</translation>
    </message>
    <message>
        <source>%L1 cards</source>
        <translation>%1 张卡片</translation>
    </message>
    <message>
        <source>%L1 cards wait</source>
        <translation>%1 张卡片在等待</translation>
    </message>
    <message>
        <source>%L1 check</source>
        <translation>%1 项检查</translation>
    </message>
    <message>
        <source>%L1 checks</source>
        <translation>%1 项检查</translation>
    </message>
    <message>
        <source>%L1 comment</source>
        <translation>%1 条评论</translation>
    </message>
    <message>
        <source>%L1 comments</source>
        <translation>%1 条评论</translation>
    </message>
    <message>
        <source>%L1 criteria</source>
        <translation>%1 条标准</translation>
    </message>
    <message>
        <source>%L1 criterion</source>
        <translation>%1 条标准</translation>
    </message>
    <message>
        <source>%L1 day</source>
        <translation>%1 天</translation>
    </message>
    <message>
        <source>%L1 days</source>
        <translation>%1 天</translation>
    </message>
    <message>
        <source>%L1 definition</source>
        <translation>定义 %1 次</translation>
    </message>
    <message>
        <source>%L1 dispatch</source>
        <translation>%1 次派发</translation>
    </message>
    <message>
        <source>%L1 dispatches</source>
        <translation>%1 次派发</translation>
    </message>
    <message>
        <source>%L1 dispatches: %2</source>
        <translation>%1 次派发：%T2</translation>
    </message>
    <message>
        <source>%L1 earlier event</source>
        <translation>%1 个更早的事件</translation>
    </message>
    <message>
        <source>%L1 earlier events</source>
        <translation>%1 个更早的事件</translation>
    </message>
    <message>
        <source>%L1 failed</source>
        <translation>失败 %1</translation>
    </message>
    <message>
        <source>%L1 file</source>
        <translation>%1 个文件</translation>
    </message>
    <message>
        <source>%L1 files</source>
        <translation>%1 个文件</translation>
    </message>
    <message>
        <source>%L1 h</source>
        <translation>%1 小时</translation>
    </message>
    <message>
        <source>%L1 implementation</source>
        <translation>实现 %1 次</translation>
    </message>
    <message>
        <source>%L1 implemented</source>
        <translation>已实现 %1</translation>
    </message>
    <message>
        <source>%L1 kB</source>
        <translation>%L1 kB</translation>
    </message>
    <message>
        <source>%L1 landed</source>
        <translation>已合入 %1</translation>
    </message>
    <message>
        <source>%L1 line</source>
        <translation>%1 行</translation>
    </message>
    <message>
        <source>%L1 lines</source>
        <translation>%1 行</translation>
    </message>
    <message>
        <source>%L1 min</source>
        <translation>%1 分钟</translation>
    </message>
    <message>
        <source>%L1 minute</source>
        <translation>%1 分钟</translation>
    </message>
    <message>
        <source>%L1 minutes</source>
        <translation>%1 分钟</translation>
    </message>
    <message>
        <source>%L1 model</source>
        <translation>%1 个模型</translation>
    </message>
    <message>
        <source>%L1 models</source>
        <translation>%1 个模型</translation>
    </message>
    <message>
        <source>%L1 of %2</source>
        <translation>%1/%T2</translation>
    </message>
    <message>
        <source>%L1 of %L2</source>
        <translation>%1/%2</translation>
    </message>
    <message>
        <source>%L1 on %2, %3</source>
        <translation>%2（%3）：%1 次</translation>
    </message>
    <message>
        <source>%L1 on %2, its default model</source>
        <translation>%2（默认模型）：%1 次</translation>
    </message>
    <message>
        <source>%L1 open card</source>
        <translation>%1 张未完成的卡片</translation>
    </message>
    <message>
        <source>%L1 open cards</source>
        <translation>%1 张未完成的卡片</translation>
    </message>
    <message>
        <source>%L1 project</source>
        <translation>%1 个项目</translation>
    </message>
    <message>
        <source>%L1 projects</source>
        <translation>%1 个项目</translation>
    </message>
    <message>
        <source>%L1 row</source>
        <translation>%1 行</translation>
    </message>
    <message>
        <source>%L1 rows</source>
        <translation>%1 行</translation>
    </message>
    <message>
        <source>%L1 s</source>
        <translation>%1 秒</translation>
    </message>
    <message>
        <source>%L1 second</source>
        <translation>%1 秒</translation>
    </message>
    <message>
        <source>%L1 seconds</source>
        <translation>%1 秒</translation>
    </message>
    <message>
        <source>%L1 test</source>
        <translation>%1 个测试</translation>
    </message>
    <message>
        <source>%L1 test failed, %L2 s</source>
        <translation>%1 个测试失败，%2 秒</translation>
    </message>
    <message>
        <source>%L1 test fails</source>
        <translation>%1 个测试失败</translation>
    </message>
    <message>
        <source>%L1 test fails already, which no card is blamed for: %2.</source>
        <translation>已有 %1 个测试失败，不归咎于任何卡片：%2。</translation>
    </message>
    <message>
        <source>%L1 test fails on %2, which no card is blamed for: %3.</source>
        <translation>%2 上有 %1 个测试失败，不归咎于任何卡片：%3。</translation>
    </message>
    <message>
        <source>%L1 tests</source>
        <translation>%1 个测试</translation>
    </message>
    <message>
        <source>%L1 tests fail</source>
        <translation>%1 个测试失败</translation>
    </message>
    <message>
        <source>%L1 tests fail already, which no card is blamed for: %2.</source>
        <translation>已有 %1 个测试失败，不归咎于任何卡片：%2。</translation>
    </message>
    <message>
        <source>%L1 tests fail on %2, which no card is blamed for: %3.</source>
        <translation>%2 上有 %1 个测试失败，不归咎于任何卡片：%3。</translation>
    </message>
    <message>
        <source>%L1 tests failed, %L2 s</source>
        <translation>%1 个测试失败，%2 秒</translation>
    </message>
    <message>
        <source>%L1 thing</source>
        <translation>%1 个问题</translation>
    </message>
    <message>
        <source>%L1 things</source>
        <translation>%1 个问题</translation>
    </message>
    <message>
        <source>%L1 triage</source>
        <translation>分诊 %1 次</translation>
    </message>
    <message>
        <source>%L1 value</source>
        <translation>%1 个值</translation>
    </message>
    <message>
        <source>%L1 values</source>
        <translation>%1 个值</translation>
    </message>
    <message>
        <source>%L1 verification</source>
        <translation>验证 %1 次</translation>
    </message>
    <message>
        <source>%L1 wait</source>
        <translation>%1 次等待</translation>
    </message>
    <message>
        <source>%L1 waits</source>
        <translation>%1 次等待</translation>
    </message>
    <message>
        <source>%L1 worktree</source>
        <translation>%1 个工作树</translation>
    </message>
    <message>
        <source>%L1 worktrees</source>
        <translation>%1 个工作树</translation>
    </message>
    <message>
        <source>%L1% left, no reset time</source>
        <translation>剩余 %1%，没有重置时间</translation>
    </message>
    <message>
        <source>%L1% left, resets %2</source>
        <translation>剩余 %1%，%2 重置</translation>
    </message>
    <message>
        <source>)]} This file was broken on purpose, to see whether the checks notice.</source>
        <translation>)]} This file was broken on purpose, to see whether the checks notice.</translation>
    </message>
    <message>
        <source>, </source>
        <translation>，</translation>
    </message>
    <message>
        <source>, after %1 to fix it</source>
        <translation>, after %1 to fix it</translation>
    </message>
    <message>
        <source>, name: %1</source>
        <translation>, name: %1</translation>
    </message>
    <message>
        <source>, not applied: %1 does not take it</source>
        <translation>, not applied: %1 does not take it</translation>
    </message>
    <message>
        <source>, overriding %1</source>
        <translation>，越过了 %1</translation>
    </message>
    <message>
        <source>, then</source>
        <translation>, then</translation>
    </message>
    <message>
        <source>.git/%1 changed</source>
        <translation>.git/%1 有改动</translation>
    </message>
    <message>
        <source>.gitattributes lacks the rule that lets git merge journals.</source>
        <translation>.gitattributes 缺少让 git 合并日志的规则。</translation>
    </message>
    <message>
        <source>.mwnn/%1 cannot be read: %2.</source>
        <translation>无法读取 .mwnn/%1：%T2。</translation>
    </message>
    <message>
        <source>0% left</source>
        <translation>剩余 0%</translation>
    </message>
    <message>
        <source>A %1 is in progress.</source>
        <translation>%1 正在进行。</translation>
    </message>
    <message>
        <source>A binary file: %1.</source>
        <translation>二进制文件：%T1。</translation>
    </message>
    <message>
        <source>A board needs at least one column.</source>
        <translation>看板至少需要一列。</translation>
    </message>
    <message>
        <source>A board&apos;s folders must be real folders.</source>
        <translation>看板的文件夹必须是真正的文件夹。</translation>
    </message>
    <message>
        <source>A branch and worktree for each card, or the project&apos;s own folder, one card at a time.</source>
        <translation>每张卡片使用独立的分支和工作树，或在项目文件夹中逐张处理。</translation>
    </message>
    <message>
        <source>A broken or flaky test ends %1 early, so its later steps may not have run.</source>
        <translation>已损坏或不稳定的测试使 %1 提前结束，其后续步骤可能没有运行。</translation>
    </message>
    <message>
        <source>A card cannot wait for itself.</source>
        <translation>卡片不能等待自己。</translation>
    </message>
    <message>
        <source>A card has no text called %1.</source>
        <translation>卡片没有名为%1的文本。</translation>
    </message>
    <message>
        <source>A card in work has a merge conflict.</source>
        <translation>一张处理中的卡片有合并冲突。</translation>
    </message>
    <message>
        <source>A card names models for %1, not for %2.</source>
        <translation>卡片可为 %1 指定模型，不能为 %2 指定。</translation>
    </message>
    <message>
        <source>A card needs a title.</source>
        <translation>卡片需要标题。</translation>
    </message>
    <message>
        <source>A chat reports in the card&apos;s file, and this board&apos;s files are on its server.</source>
        <translation>聊天通过卡片文件汇报结果，而此看板的文件在服务器上。</translation>
    </message>
    <message>
        <source>A check that the agent proposed fails on the project as it is, so none was saved.</source>
        <translation>智能体提议的一项检查在当前项目上就会失败，因此未保存任何检查。</translation>
    </message>
    <message>
        <source>A column needs a title.</source>
        <translation>列需要标题。</translation>
    </message>
    <message>
        <source>A column&apos;s role is one of %1.</source>
        <translation>列的角色必须是以下之一：%1。</translation>
    </message>
    <message>
        <source>A command that runs the script after it, such as `kitty -e`.</source>
        <translation>用来运行其后脚本的命令，如 `kitty -e`。</translation>
    </message>
    <message>
        <source>A content filter that the repository&apos;s .gitattributes names has failed.</source>
        <translation>仓库的 .gitattributes 指定的内容过滤器运行失败。</translation>
    </message>
    <message>
        <source>A custom agent&apos;s program and arguments.</source>
        <translation>自定义智能体的程序和参数。</translation>
    </message>
    <message>
        <source>A dependency or parent that is not in the import is left out: %1.</source>
        <translation>已略过不在本次导入中的依赖或父卡片：%1。</translation>
    </message>
    <message>
        <source>A dependency or parent that would close a cycle is left out: %1.</source>
        <translation>已略过会形成循环的依赖或父卡片：%1。</translation>
    </message>
    <message>
        <source>A handoff</source>
        <translation>交接</translation>
    </message>
    <message>
        <source>A landing does not run these git hooks of yours: %1.</source>
        <translation>合入不会运行你的这些 git 钩子：%1。</translation>
    </message>
    <message>
        <source>A landing is reverted from the timeline.</source>
        <translation>合入需从时间线还原。</translation>
    </message>
    <message>
        <source>A lease lasts longer than 0 and at most 7 days.</source>
        <translation>租期必须大于 0，且不超过 7 天。</translation>
    </message>
    <message>
        <source>A limit cannot be negative.</source>
        <translation>限额不能为负数。</translation>
    </message>
    <message>
        <source>A link&apos;s name is up to 40 small letters, digits, `-` or `_`, not %1.</source>
        <translation>关联名称最多 40 个字符，只能含小写字母、数字、`-` 或 `_`，不能是%1。</translation>
    </message>
    <message>
        <source>A loop is running on this board already, in another process.</source>
        <translation>此看板上已有循环在另一个进程中运行。</translation>
    </message>
    <message>
        <source>A new submodule whose commit is on its remote counts after %1.</source>
        <translation>新子模块的提交若已在其远程仓库，执行 %1 后即算作工作。</translation>
    </message>
    <message>
        <source>A note</source>
        <translation>备注</translation>
    </message>
    <message>
        <source>A note came during the last.</source>
        <translation>上一轮期间收到了备注。</translation>
    </message>
    <message>
        <source>A person checks the work and moves it to Done.</source>
        <translation>由人检查工作并把它移到完成列。</translation>
    </message>
    <message>
        <source>A plan needs a title and some text.</source>
        <translation>计划需要标题和内容。</translation>
    </message>
    <message>
        <source>A project&apos;s key is up to 64 small letters, digits, `-` or `_`, not %1.</source>
        <translation>项目标识最多 64 个字符，只能含小写字母、数字、`-` 或 `_`，不能是%1。</translation>
    </message>
    <message>
        <source>A quotation mark is not closed in %1.</source>
        <translation>%1中有未闭合的引号。</translation>
    </message>
    <message>
        <source>A quote inside a cell is written twice (&quot;&quot;).</source>
        <translation>单元格内的引号要写两次（&quot;&quot;）。</translation>
    </message>
    <message>
        <source>A server&apos;s token is k_ and 32 small hexadecimal digits.</source>
        <translation>服务器令牌由 k_ 和 32 位小写十六进制数字组成。</translation>
    </message>
    <message>
        <source>A session needs the agent&apos;s name.</source>
        <translation>会话需要智能体的名称。</translation>
    </message>
    <message>
        <source>A token has only plain letters, digits and signs, and no space.</source>
        <translation>令牌只能含英文字母、数字和符号，不能有空格。</translation>
    </message>
    <message>
        <source>A token is either an admin&apos;s, or is for at least one project.</source>
        <translation>令牌要么是管理员令牌，要么至少对应一个项目。</translation>
    </message>
    <message>
        <source>A token needs a name, by which the timeline knows its requests.</source>
        <translation>令牌需要名称，时间线以此标明它的请求。</translation>
    </message>
    <message>
        <source>Accept it again.</source>
        <translation>请再次接受它。</translation>
    </message>
    <message>
        <source>Accept it to land it again, or discard its work.</source>
        <translation>接受它以再次合入，或放弃其工作。</translation>
    </message>
    <message>
        <source>Accept it, or say what should change.</source>
        <translation>请接受，或说明需要修改之处。</translation>
    </message>
    <message>
        <source>Accept lands the reviewed commit.</source>
        <translation>接受后合入的是已审阅的提交。</translation>
    </message>
    <message>
        <source>Acceptance criteria</source>
        <translation>验收标准</translation>
    </message>
    <message>
        <source>Action</source>
        <translation>Action</translation>
    </message>
    <message>
        <source>Activity</source>
        <translation>动态</translation>
    </message>
    <message>
        <source>Add --from text to have an agent split it, or --map title=HEADING for a table.</source>
        <translation>Add --from text to have an agent split it, or --map title=HEADING for a table.</translation>
    </message>
    <message>
        <source>Add a script named test:run to package.json that runs the tests once.</source>
        <translation>请在 package.json 中添加名为 test:run 的脚本，只运行一次测试。</translation>
    </message>
    <message>
        <source>Add it to devDependencies.</source>
        <translation>请把它加入 devDependencies。</translation>
    </message>
    <message>
        <source>Add tests, or give the command that runs them.</source>
        <translation>请添加测试，或给出运行测试的命令。</translation>
    </message>
    <message>
        <source>Address</source>
        <translation>地址</translation>
    </message>
    <message>
        <source>Admin</source>
        <translation>管理员</translation>
    </message>
    <message>
        <source>Again, with the card&apos;s new names and nothing behind them.</source>
        <translation>再次运行，只带上卡片新增的名称，不带其实现。</translation>
    </message>
    <message>
        <source>Agent</source>
        <translation>智能体</translation>
    </message>
    <message>
        <source>Agents at once</source>
        <translation>并行智能体数</translation>
    </message>
    <message>
        <source>Agents need the project&apos;s files.</source>
        <translation>智能体需要项目的文件。</translation>
    </message>
    <message>
        <source>Agents that take over, in order, when an allowance is spent.</source>
        <translation>额度用尽时依次接手的智能体。</translation>
    </message>
    <message>
        <source>Alert command</source>
        <translation>提醒命令</translation>
    </message>
    <message>
        <source>Alert when there is no work</source>
        <translation>没有工作时提醒</translation>
    </message>
    <message>
        <source>An agent is stopped after %1 of silence, or %2 in all.</source>
        <translation>智能体静默 %T1或总计运行 %T2后会被停止。</translation>
    </message>
    <message>
        <source>An agent splits a text into cards, and no agent CLI was found.</source>
        <translation>拆分文本需要智能体，但没有找到智能体 CLI。</translation>
    </message>
    <message>
        <source>An agent that is silent for this long loses its cards, unless its process is known to run.</source>
        <translation>智能体静默这么久就会失去其卡片，除非确知其进程仍在运行。</translation>
    </message>
    <message>
        <source>An agent that the loop started cannot commit the board.</source>
        <translation>由循环启动的智能体不能提交看板。</translation>
    </message>
    <message>
        <source>An agent verifies each card.</source>
        <translation>由智能体验证每张卡片。</translation>
    </message>
    <message>
        <source>An answer</source>
        <translation>回答</translation>
    </message>
    <message>
        <source>An earlier proposal was tried in a fresh worktree, with this result.</source>
        <translation>An earlier proposal was tried in a fresh worktree, with this result.</translation>
    </message>
    <message>
        <source>An import changes no card, so these keep their earlier words: %1.</source>
        <translation>导入不会修改已有卡片，因此这些卡片保留原来的文字：%1。</translation>
    </message>
    <message>
        <source>An inconclusive attempt escalates through %1.</source>
        <translation>没有结论的尝试会按 %T1 逐级升级。</translation>
    </message>
    <message>
        <source>Another git holds %1, perhaps for a commit that waits in an editor.</source>
        <translation>另一个 git 占用着 %1，可能有提交正在编辑器中等待。</translation>
    </message>
    <message>
        <source>Another git is at work in the repository, or one was killed and left its lock.</source>
        <translation>另一个 git 正在操作此仓库，或它被终止后留下了锁。</translation>
    </message>
    <message>
        <source>Another program has held the board&apos;s lock for two minutes.</source>
        <translation>另一个程序已占用看板的锁两分钟。</translation>
    </message>
    <message>
        <source>Another server is using %1.</source>
        <translation>另一个服务器正在使用 %1。</translation>
    </message>
    <message>
        <source>Another turn</source>
        <translation>新的一轮</translation>
    </message>
    <message>
        <source>Answer from %1</source>
        <translation>%1 的回答</translation>
    </message>
    <message>
        <source>Answer, or edit the card, to let the loop go on.</source>
        <translation>请回答或编辑卡片，让循环继续。</translation>
    </message>
    <message>
        <source>Appeared while the checks ran, and left out of the work: %1.</source>
        <translation>检查运行期间出现、未纳入工作的文件：%1。</translation>
    </message>
    <message>
        <source>Approve the project&apos;s checks first.</source>
        <translation>请先批准项目的检查。</translation>
    </message>
    <message>
        <source>As it was accepted</source>
        <translation>As it was accepted</translation>
    </message>
    <message>
        <source>As it was checked</source>
        <translation>As it was checked</translation>
    </message>
    <message>
        <source>As it was given for review</source>
        <translation>提交审阅时的状态</translation>
    </message>
    <message>
        <source>As it was merged</source>
        <translation>合并后的状态</translation>
    </message>
    <message>
        <source>As it was reviewed</source>
        <translation>审阅时的状态</translation>
    </message>
    <message>
        <source>Ask for a review with `kanban task review`, or use --force, which is recorded.</source>
        <translation>请用 `kanban task review` 请求审阅，或使用 --force（会被记录）。</translation>
    </message>
    <message>
        <source>Ask for a review with `kanban task review`.</source>
        <translation>请用 `kanban task review` 请求审阅。</translation>
    </message>
    <message>
        <source>Asks a question</source>
        <translation>有问题要问</translation>
    </message>
    <message>
        <source>At a run&apos;s end, commit the board&apos;s files, and nothing else.</source>
        <translation>运行结束时提交看板的文件，不提交其他内容。</translation>
    </message>
    <message>
        <source>At least one character must be shown.</source>
        <translation>至少要显示一个字符。</translation>
    </message>
    <message>
        <source>Attempt failed</source>
        <translation>尝试失败</translation>
    </message>
    <message>
        <source>Author</source>
        <translation>Author</translation>
    </message>
    <message>
        <source>Automatic environment</source>
        <translation>自动环境</translation>
    </message>
    <message>
        <source>Backlog</source>
        <translation>Backlog</translation>
    </message>
    <message>
        <source>Backlog.md in %1</source>
        <translation>Backlog.md in %1</translation>
    </message>
    <message>
        <source>Bash</source>
        <translation>Bash</translation>
    </message>
    <message>
        <source>Behaviour is meant to stay.</source>
        <translation>行为应保持不变。</translation>
    </message>
    <message>
        <source>Block a freshly defined card until you answer or edit it.</source>
        <translation>刚定义好的卡片会暂停，直到你回答或编辑它。</translation>
    </message>
    <message>
        <source>Blocked</source>
        <translation>受阻</translation>
    </message>
    <message>
        <source>Blockers</source>
        <translation>阻碍</translation>
    </message>
    <message>
        <source>Board</source>
        <translation>看板</translation>
    </message>
    <message>
        <source>Both sides changed %1, in a way that git cannot mark.</source>
        <translation>双方都改动了 %1，且 git 无法标记冲突。</translation>
    </message>
    <message>
        <source>Both sides of a merge changed %1: %2.</source>
        <translation>合并双方都修改了%1：%T2。</translation>
    </message>
    <message>
        <source>Branch not pushed</source>
        <translation>分支未推送</translation>
    </message>
    <message>
        <source>Broken before: %1.</source>
        <translation>此前已失败：%1。</translation>
    </message>
    <message>
        <source>CLIs that it neither asks nor uses.</source>
        <translation>调度器既不查询也不使用的 CLI。</translation>
    </message>
    <message>
        <source>Cancel it first, or use --force.</source>
        <translation>请先取消它，或使用 --force。</translation>
    </message>
    <message>
        <source>Cancelled</source>
        <translation>已取消</translation>
    </message>
    <message>
        <source>Cancelled in %1.</source>
        <translation>已在 %1 中取消。</translation>
    </message>
    <message>
        <source>Cannot be read</source>
        <translation>无法读取</translation>
    </message>
    <message>
        <source>Card: %1</source>
        <translation>Card: %1</translation>
    </message>
    <message>
        <source>Cards have been put in %1 since.</source>
        <translation>此后有卡片被放入 %1。</translation>
    </message>
    <message>
        <source>Cards wait until it passes.</source>
        <translation>卡片会等到它通过为止。</translation>
    </message>
    <message>
        <source>Changed there: %1.</source>
        <translation>那里改动了：%1。</translation>
    </message>
    <message>
        <source>Changes outside its work</source>
        <translation>工作范围之外的改动</translation>
    </message>
    <message>
        <source>Chat</source>
        <translation>对话</translation>
    </message>
    <message>
        <source>Chat opens</source>
        <translation>对话打开方式</translation>
    </message>
    <message>
        <source>Check failed</source>
        <translation>检查失败</translation>
    </message>
    <message>
        <source>Check its `command` in your settings</source>
        <translation>请检查设置中它的 `command`</translation>
    </message>
    <message>
        <source>Check minutes</source>
        <translation>检查时限（分钟）</translation>
    </message>
    <message>
        <source>Check out %1, merge it into %2, or remove the dependency.</source>
        <translation>请检出 %1、将其合并到 %2，或移除该依赖。</translation>
    </message>
    <message>
        <source>Check the agent&apos;s program and its path in your settings, then run the card again.</source>
        <translation>请在设置中检查智能体的程序及其路径，然后重新运行卡片。</translation>
    </message>
    <message>
        <source>Check the work before you rely on it.</source>
        <translation>请先检查这项工作再使用。</translation>
    </message>
    <message>
        <source>Checks</source>
        <translation>检查</translation>
    </message>
    <message>
        <source>Checks, %L1 of %L2</source>
        <translation>检查，%1/%2</translation>
    </message>
    <message>
        <source>Choose another in the settings.</source>
        <translation>请在设置中另选一个。</translation>
    </message>
    <message>
        <source>Choose another model on the card or in Settings, then run the card again.</source>
        <translation>请在卡片或设置中另选模型，然后重新运行卡片。</translation>
    </message>
    <message>
        <source>Choose one of these: %1.</source>
        <translation>请从中选择一个：%1。</translation>
    </message>
    <message>
        <source>Chosen by the orchestrator: %1.</source>
        <translation>由调度器选定：%T1。</translation>
    </message>
    <message>
        <source>Claim it first: `kanban task claim %1`.</source>
        <translation>请先认领：`kanban task claim %1`。</translation>
    </message>
    <message>
        <source>Claude Code</source>
        <translation>Claude Code</translation>
    </message>
    <message>
        <source>Closed</source>
        <translation>Closed</translation>
    </message>
    <message>
        <source>Codex</source>
        <translation>Codex</translation>
    </message>
    <message>
        <source>Column %1%2</source>
        <translation>Column %1%2</translation>
    </message>
    <message>
        <source>Column %L1</source>
        <translation>Column %L1</translation>
    </message>
    <message>
        <source>Columns have been added, moved or deleted since.</source>
        <translation>此后有列被添加、移动或删除。</translation>
    </message>
    <message>
        <source>Command</source>
        <translation>命令</translation>
    </message>
    <message>
        <source>Comment from %1</source>
        <translation>Comment from %1</translation>
    </message>
    <message>
        <source>Commit or move it, then try again.</source>
        <translation>请提交或移走后重试。</translation>
    </message>
    <message>
        <source>Commit the project&apos;s files.</source>
        <translation>请提交项目的文件。</translation>
    </message>
    <message>
        <source>Conflict marks are left in %1.</source>
        <translation>%1 中仍有冲突标记。</translation>
    </message>
    <message>
        <source>Conflicts to resolve</source>
        <translation>待解决的冲突</translation>
    </message>
    <message>
        <source>Connect a clone of it to this board.</source>
        <translation>请把项目的一个克隆连接到此看板。</translation>
    </message>
    <message>
        <source>Connected as %1, with %2.</source>
        <translation>已以 %1 的身份连接，共 %T2。</translation>
    </message>
    <message>
        <source>Connected to %1, with %2.</source>
        <translation>已连接到 %1，共 %T2。</translation>
    </message>
    <message>
        <source>Context</source>
        <translation>Context</translation>
    </message>
    <message>
        <source>Copilot</source>
        <translation>Copilot</translation>
    </message>
    <message>
        <source>Correct it in your settings.</source>
        <translation>请在设置中更正。</translation>
    </message>
    <message>
        <source>Correct it.</source>
        <translation>请修正它。</translation>
    </message>
    <message>
        <source>Could not change %1: %2.</source>
        <translation>无法修改 %1：%T2。</translation>
    </message>
    <message>
        <source>Could not save %1: %2.</source>
        <translation>无法保存 %1：%T2。</translation>
    </message>
    <message>
        <source>Created</source>
        <translation>创建时间</translation>
    </message>
    <message>
        <source>Criterion %1: %2</source>
        <translation>标准 %1：%2</translation>
    </message>
    <message>
        <source>Cursor Agent</source>
        <translation>Cursor Agent</translation>
    </message>
    <message>
        <source>Cursor, other models</source>
        <translation>Cursor（其他模型）</translation>
    </message>
    <message>
        <source>Deactivate it on one of them.</source>
        <translation>请在其中一台设备上停用。</translation>
    </message>
    <message>
        <source>Deal with that, then run the card again.</source>
        <translation>请先处理该问题，然后重新运行卡片。</translation>
    </message>
    <message>
        <source>Decisions</source>
        <translation>Decisions</translation>
    </message>
    <message>
        <source>Defining</source>
        <translation>正在定义</translation>
    </message>
    <message>
        <source>Delete it with force.</source>
        <translation>请强制删除。</translation>
    </message>
    <message>
        <source>Depends on</source>
        <translation>依赖</translation>
    </message>
    <message>
        <source>Description</source>
        <translation>描述</translation>
    </message>
    <message>
        <source>Dispatch budget</source>
        <translation>派发预算</translation>
    </message>
    <message>
        <source>Dispatch budget reached</source>
        <translation>已达派发预算</translation>
    </message>
    <message>
        <source>Do so even when the card names its own model.</source>
        <translation>即使卡片指定了自己的模型也照样升级。</translation>
    </message>
    <message>
        <source>Do the %1 again.</source>
        <translation>重新进行%T1。</translation>
    </message>
    <message>
        <source>Done</source>
        <translation>已完成</translation>
    </message>
    <message>
        <source>Done is for a person, or for the app&apos;s checks.</source>
        <translation>完成与否由人或应用的检查决定。</translation>
    </message>
    <message>
        <source>Draft</source>
        <translation>Draft</translation>
    </message>
    <message>
        <source>Duplicate id</source>
        <translation>ID 重复</translation>
    </message>
    <message>
        <source>Each command renews it.</source>
        <translation>每条命令都会续期。</translation>
    </message>
    <message>
        <source>Each is imported; a link means the first.</source>
        <translation>它们都会导入；引用指向第一张。</translation>
    </message>
    <message>
        <source>Earlier entries are in archive/%1.md.</source>
        <translation>Earlier entries are in archive/%1.md.</translation>
    </message>
    <message>
        <source>Edits files and runs commands in its sandbox: only the project, and no network.</source>
        <translation>在沙箱中编辑文件和运行命令：仅限项目内，且不能联网。</translation>
    </message>
    <message>
        <source>Edits files in the project, and runs any command.</source>
        <translation>可编辑项目中的文件，并运行任何命令。</translation>
    </message>
    <message>
        <source>Edits files, and runs any command that its own settings do not forbid.</source>
        <translation>可编辑文件，并运行其自身设置未禁止的任何命令。</translation>
    </message>
    <message>
        <source>Enter the key again.</source>
        <translation>请重新输入密钥。</translation>
    </message>
    <message>
        <source>Escalate</source>
        <translation>升级</translation>
    </message>
    <message>
        <source>Escalate past a card&apos;s model</source>
        <translation>越过卡片的模型升级</translation>
    </message>
    <message>
        <source>Escalated from %1 to %2.</source>
        <translation>已从 %1 升级到 %2。</translation>
    </message>
    <message>
        <source>Evidence, by the agent&apos;s account</source>
        <translation>证据（据智能体所述）</translation>
    </message>
    <message>
        <source>Exit code %1, %L2</source>
        <translation>退出码 %1，%2</translation>
    </message>
    <message>
        <source>Exit code %1, %L2 s</source>
        <translation>退出码 %1，%2 秒</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Fallback</source>
        <translation>后备</translation>
    </message>
    <message>
        <source>Fetch it there.</source>
        <translation>请在那里获取它。</translation>
    </message>
    <message>
        <source>Files</source>
        <translation>文件</translation>
    </message>
    <message>
        <source>Files that git does not have and a worktree needs, such as .env.</source>
        <translation>git 中没有而工作树需要的文件，如 .env。</translation>
    </message>
    <message>
        <source>Files to copy</source>
        <translation>要复制的文件</translation>
    </message>
    <message>
        <source>Fix attempts</source>
        <translation>修复次数</translation>
    </message>
    <message>
        <source>Flaky in %1: %2.</source>
        <translation>%1 中不稳定的测试：%2。</translation>
    </message>
    <message>
        <source>Flaky, since it failed once and passed once: %1.</source>
        <translation>不稳定，一次失败、一次通过：%1。</translation>
    </message>
    <message>
        <source>Folder</source>
        <translation>文件夹</translation>
    </message>
    <message>
        <source>For a person</source>
        <translation>由人处理</translation>
    </message>
    <message>
        <source>For a person to judge: %1.</source>
        <translation>需人工判断：%1。</translation>
    </message>
    <message>
        <source>For a repository&apos;s issues, add --from github.</source>
        <translation>For a repository&apos;s issues, add --from github.</translation>
    </message>
    <message>
        <source>For the checks</source>
        <translation>用于检查</translation>
    </message>
    <message>
        <source>For want of a title, the description or the id names %1: %2.</source>
        <translation>有 %T1没有标题，改用描述或 ID 命名：%2。</translation>
    </message>
    <message>
        <source>Forced to Done</source>
        <translation>被强制完成</translation>
    </message>
    <message>
        <source>Free some space, and try again.</source>
        <translation>请释放一些空间后重试。</translation>
    </message>
    <message>
        <source>Gemfile</source>
        <translation>Gemfile</translation>
    </message>
    <message>
        <source>Get it from cli.github.com, and run `gh auth login`.</source>
        <translation>请从 cli.github.com 获取，然后运行 `gh auth login`。</translation>
    </message>
    <message>
        <source>Git %1 is too old.</source>
        <translation>Git %1 版本过旧。</translation>
    </message>
    <message>
        <source>Git cannot make %1 while a branch is named kanban.</source>
        <translation>存在名为 kanban 的分支时，Git 无法创建 %1。</translation>
    </message>
    <message>
        <source>Git cannot read its configuration.</source>
        <translation>Git 无法读取其配置。</translation>
    </message>
    <message>
        <source>Git cannot use the project&apos;s repository.</source>
        <translation>Git 无法使用项目的仓库。</translation>
    </message>
    <message>
        <source>Git could not sign the commit, as `commit.gpgSign` asks.</source>
        <translation>Git 无法按 `commit.gpgSign` 的要求为提交签名。</translation>
    </message>
    <message>
        <source>Git could not sign the commit.</source>
        <translation>Git 无法为提交签名。</translation>
    </message>
    <message>
        <source>Git does not trust this repository, since another user owns it.</source>
        <translation>此仓库属于另一位用户，因此 Git 不信任它。</translation>
    </message>
    <message>
        <source>Git had discarded this card&apos;s latest changes.</source>
        <translation>Git 曾丢弃这张卡片的最新改动。</translation>
    </message>
    <message>
        <source>Git has discarded the board&apos;s latest changes.</source>
        <translation>Git 丢弃了看板的最新改动。</translation>
    </message>
    <message>
        <source>Git has put %1 back, so the loop leaves it alone.</source>
        <translation>Git 已将 %1 退回旧状态，因此循环不会处理它。</translation>
    </message>
    <message>
        <source>Git is in the middle of a rebase or another command.</source>
        <translation>Git 正在执行变基或其他命令。</translation>
    </message>
    <message>
        <source>Git is told to ignore the board.</source>
        <translation>Git 被设置为忽略看板。</translation>
    </message>
    <message>
        <source>Git may not read or write some of the repository&apos;s files.</source>
        <translation>Git 无权读写仓库中的某些文件。</translation>
    </message>
    <message>
        <source>Git refused a step of the work.</source>
        <translation>Git 拒绝了其中一个步骤。</translation>
    </message>
    <message>
        <source>Git said: %1</source>
        <translation>Git 的输出：%1</translation>
    </message>
    <message>
        <source>Git was not found.</source>
        <translation>未找到 Git。</translation>
    </message>
    <message>
        <source>Git&apos;s %1 keeps it, and the timeline can rewind to it.</source>
        <translation>Git 的 %1 保留着它，可通过时间线回退。</translation>
    </message>
    <message>
        <source>GitHub&apos;s `gh` was not found.</source>
        <translation>未找到 GitHub 的 `gh`。</translation>
    </message>
    <message>
        <source>Give %1 to --ours or to --theirs, not to both.</source>
        <translation>%1 只能传给 --ours 或 --theirs 之一。</translation>
    </message>
    <message>
        <source>Give each worktree its own copy of the project&apos;s installed dependencies and generated files.</source>
        <translation>为每个工作树提供项目已安装依赖和生成文件的独立副本。</translation>
    </message>
    <message>
        <source>Give its exact text, or its number from 1.</source>
        <translation>请给出其原文，或从 1 开始的序号。</translation>
    </message>
    <message>
        <source>Give more of it.</source>
        <translation>请给出更完整的 ID。</translation>
    </message>
    <message>
        <source>Give the workspace&apos;s slug: the part of Plane&apos;s address after the host.</source>
        <translation>请填写工作区标识：即 Plane 地址中主机名之后的部分。</translation>
    </message>
    <message>
        <source>Go on there, or turn on `worktrees.push`.</source>
        <translation>请在那里继续，或开启 `worktrees.push`。</translation>
    </message>
    <message>
        <source>Go online, and try again.</source>
        <translation>请联网后重试。</translation>
    </message>
    <message>
        <source>Goal</source>
        <translation>Goal</translation>
    </message>
    <message>
        <source>Grace minutes</source>
        <translation>宽限期（分钟）</translation>
    </message>
    <message>
        <source>Handoff from %1</source>
        <translation>%1 的交接</translation>
    </message>
    <message>
        <source>Has a handoff</source>
        <translation>有交接</translation>
    </message>
    <message>
        <source>Held by %1</source>
        <translation>由 %1 持有</translation>
    </message>
    <message>
        <source>Held by %1 on %2</source>
        <translation>由 %T1 在 %2 上持有</translation>
    </message>
    <message>
        <source>Held for review</source>
        <translation>留待审阅</translation>
    </message>
    <message>
        <source>Here some should fail.</source>
        <translation>这里应当有测试失败。</translation>
    </message>
    <message>
        <source>Here the checks should fail.</source>
        <translation>这里的检查应当失败。</translation>
    </message>
    <message>
        <source>How long a claim lasts.</source>
        <translation>一次认领持续多久。</translation>
    </message>
    <message>
        <source>How many cards are worked on at the same time, in worktrees.</source>
        <translation>在工作树中同时处理多少张卡片。</translation>
    </message>
    <message>
        <source>Human</source>
        <translation>人工</translation>
    </message>
    <message>
        <source>Id</source>
        <translation>ID</translation>
    </message>
    <message>
        <source>Idle minutes</source>
        <translation>静默时限（分钟）</translation>
    </message>
    <message>
        <source>If it is only slow, raise `loop.check_minutes`.</source>
        <translation>如果只是慢，请调高 `loop.check_minutes`。</translation>
    </message>
    <message>
        <source>If it needs longer, raise `loop.idle_minutes` or `loop.stage_minutes`.</source>
        <translation>如需更长时间，请调高 `loop.idle_minutes` 或 `loop.stage_minutes`。</translation>
    </message>
    <message>
        <source>If it waits for changes or for a key, make it run once.</source>
        <translation>如果它在等待文件变化或按键，请让它只运行一次。</translation>
    </message>
    <message>
        <source>If its allowance is spent: %1</source>
        <translation>若其额度用尽：%1</translation>
    </message>
    <message>
        <source>If you do, add its folder to git&apos;s `safe.directory`.</source>
        <translation>如果你信任它，请将其文件夹加入 git 的 `safe.directory`。</translation>
    </message>
    <message>
        <source>Implementing</source>
        <translation>正在实现</translation>
    </message>
    <message>
        <source>Import it in parts.</source>
        <translation>请分批导入。</translation>
    </message>
    <message>
        <source>Imported from %1</source>
        <translation>Imported from %1</translation>
    </message>
    <message>
        <source>Imported plan</source>
        <translation>Imported plan</translation>
    </message>
    <message>
        <source>In Progress</source>
        <translation>In Progress</translation>
    </message>
    <message>
        <source>In Review</source>
        <translation>In Review</translation>
    </message>
    <message>
        <source>In a spreadsheet, save it as “CSV UTF-8”.</source>
        <translation>请在电子表格中另存为“CSV UTF-8”。</translation>
    </message>
    <message>
        <source>In conflict with %1: %2.</source>
        <translation>与 %1 冲突：%2。</translation>
    </message>
    <message>
        <source>In the project&apos;s folder</source>
        <translation>在项目文件夹中</translation>
    </message>
    <message>
        <source>Included</source>
        <translation>已纳入</translation>
    </message>
    <message>
        <source>Install %1 or later.</source>
        <translation>请安装 %1 或更高版本。</translation>
    </message>
    <message>
        <source>Install %1, or add its folder to the PATH.</source>
        <translation>请安装 %1，或把它所在的文件夹加入 PATH。</translation>
    </message>
    <message>
        <source>Install Copilot, Codex, Claude Code or Cursor and sign in to it, or choose chat.</source>
        <translation>请安装并登录 Copilot、Codex、Claude Code 或 Cursor，或选择 chat。</translation>
    </message>
    <message>
        <source>Install Git LFS, then run `git lfs install` and `git lfs pull` in your checkout.</source>
        <translation>请安装 Git LFS，然后在检出目录中运行 `git lfs install` 和 `git lfs pull`。</translation>
    </message>
    <message>
        <source>Install it and run `%1`, or run %2.</source>
        <translation>请安装它并运行 `%1`，或运行 %T2。</translation>
    </message>
    <message>
        <source>Install it, or put it on the PATH.</source>
        <translation>请安装它，或将其加入 PATH。</translation>
    </message>
    <message>
        <source>Install its program, such as git-lfs, or unlock it, and try again.</source>
        <translation>请安装其程序（如 git-lfs）或将其解锁，然后重试。</translation>
    </message>
    <message>
        <source>Install one, or set its path in the settings.</source>
        <translation>请安装一个，或在设置中指定其路径。</translation>
    </message>
    <message>
        <source>Install or unlock the filter&apos;s program, so that it works in a folder made by `git worktree add`.</source>
        <translation>请安装或解锁该过滤器的程序，使其能在 `git worktree add` 创建的文件夹中工作。</translation>
    </message>
    <message>
        <source>Install them in the project&apos;s folder.</source>
        <translation>请在项目文件夹中安装它们。</translation>
    </message>
    <message>
        <source>Install what is missing, or change the check, and rehearse again.</source>
        <translation>请安装缺少的程序，或修改检查，然后重新演练。</translation>
    </message>
    <message>
        <source>Intent</source>
        <translation>Intent</translation>
    </message>
    <message>
        <source>Is it locked, or in use?</source>
        <translation>它是否被锁定或正在使用？</translation>
    </message>
    <message>
        <source>Is it up to date?</source>
        <translation>它是最新版本吗？</translation>
    </message>
    <message>
        <source>Is the address right?</source>
        <translation>地址是否正确？</translation>
    </message>
    <message>
        <source>Is this definition right?</source>
        <translation>这个定义对吗？</translation>
    </message>
    <message>
        <source>Isolation</source>
        <translation>隔离方式</translation>
    </message>
    <message>
        <source>It %1.</source>
        <translation>它%T1。</translation>
    </message>
    <message>
        <source>It %1: %2</source>
        <translation>它%T1：%2</translation>
    </message>
    <message>
        <source>It changes what old tests expect: %1.</source>
        <translation>它改变了旧测试的预期：%1。</translation>
    </message>
    <message>
        <source>It comes back with `kanban doctor --fix`.</source>
        <translation>运行 `kanban doctor --fix` 即可恢复。</translation>
    </message>
    <message>
        <source>It conflicts with %1 in %2, so it was checked without that branch.</source>
        <translation>它与 %1 在 %2 中有冲突，因此检查时未合并该分支。</translation>
    </message>
    <message>
        <source>It conflicts with %1 in %2.</source>
        <translation>它与 %1 在 %2 中有冲突。</translation>
    </message>
    <message>
        <source>It could not be started: %1.</source>
        <translation>无法启动它：%1。</translation>
    </message>
    <message>
        <source>It did not answer in %L1 seconds.</source>
        <translation>它在 %1 秒内没有应答。</translation>
    </message>
    <message>
        <source>It ended without an answer.</source>
        <translation>它没有应答就结束了。</translation>
    </message>
    <message>
        <source>It exited with code %L1</source>
        <translation>它已退出，退出码为 %1</translation>
    </message>
    <message>
        <source>It fails on the base too.</source>
        <translation>它在基准上同样失败。</translation>
    </message>
    <message>
        <source>It gave no valid report in three tries</source>
        <translation>三次尝试均未给出有效报告</translation>
    </message>
    <message>
        <source>It goes on with %1.</source>
        <translation>它在 %1 上继续。</translation>
    </message>
    <message>
        <source>It has been moved in %1.</source>
        <translation>它已在 %1 中被移动。</translation>
    </message>
    <message>
        <source>It has left the landing queue.</source>
        <translation>它已离开合入队列。</translation>
    </message>
    <message>
        <source>It has no branch in this project.</source>
        <translation>它在此项目中没有分支。</translation>
    </message>
    <message>
        <source>It has no package for this kind of system.</source>
        <translation>该版本没有适用于此类系统的安装包。</translation>
    </message>
    <message>
        <source>It has not been in review.</source>
        <translation>它还没有经过审阅。</translation>
    </message>
    <message>
        <source>It is blocked in %1.</source>
        <translation>它在 %1 中处于受阻状态。</translation>
    </message>
    <message>
        <source>It is checked again when that branch changes.</source>
        <translation>该分支变化后会重新检查。</translation>
    </message>
    <message>
        <source>It is left as it is.</source>
        <translation>它保持原样。</translation>
    </message>
    <message>
        <source>It is on %1 again.</source>
        <translation>它已回到 %1。</translation>
    </message>
    <message>
        <source>It is right now.</source>
        <translation>现已更正。</translation>
    </message>
    <message>
        <source>It is still in the landing queue, which the window or the next run takes up.</source>
        <translation>它仍在合入队列中，窗口或下一次运行会接着处理。</translation>
    </message>
    <message>
        <source>It is tried again, alone.</source>
        <translation>正在单独重试。</translation>
    </message>
    <message>
        <source>It keeps changing in %1.</source>
        <translation>它在 %1 中不断变化。</translation>
    </message>
    <message>
        <source>It lands if you accept the card.</source>
        <translation>若接受这张卡片，它会被合入。</translation>
    </message>
    <message>
        <source>It lands on %1 if the checks pass there.</source>
        <translation>若在 %1 上检查通过，它就会合入。</translation>
    </message>
    <message>
        <source>It lands on %1, even if checks fail.</source>
        <translation>即使检查失败，它也会合入 %1。</translation>
    </message>
    <message>
        <source>It needs %1, which landed on %2 and is not on %3.</source>
        <translation>它需要%1，后者合入了 %2，但不在 %3 上。</translation>
    </message>
    <message>
        <source>It needs %1, which landed on %2.</source>
        <translation>它依赖%1，而后者是在 %2 上合入的。</translation>
    </message>
    <message>
        <source>It printed its result but did not exit.</source>
        <translation>它输出了结果，但没有退出。</translation>
    </message>
    <message>
        <source>It printed no version.</source>
        <translation>它没有输出版本号。</translation>
    </message>
    <message>
        <source>It printed nothing for %1; it may have been waiting for input.</source>
        <translation>它已 %T1没有输出，可能在等待输入。</translation>
    </message>
    <message>
        <source>It ran no tests.</source>
        <translation>它没有运行任何测试。</translation>
    </message>
    <message>
        <source>It waits for %1, which is back in review.</source>
        <translation>它在等待%1，后者已退回审阅。</translation>
    </message>
    <message>
        <source>It waits for %1, whose work has not landed.</source>
        <translation>它在等待%1，后者的工作尚未合入。</translation>
    </message>
    <message>
        <source>It was deleted, archived or given to someone else.</source>
        <translation>它已被删除、归档或转交他人。</translation>
    </message>
    <message>
        <source>It was ended by signal %L1</source>
        <translation>它被信号 %1 终止</translation>
    </message>
    <message>
        <source>It was made again from %1 and the last snapshot.</source>
        <translation>已根据 %1 和最近的快照重建。</translation>
    </message>
    <message>
        <source>It was moved meanwhile.</source>
        <translation>其间它被移动了。</translation>
    </message>
    <message>
        <source>It was silent for %1.</source>
        <translation>它已静默 %T1。</translation>
    </message>
    <message>
        <source>It was still running after %1.</source>
        <translation>%T1后它仍在运行。</translation>
    </message>
    <message>
        <source>It was stopped.</source>
        <translation>它已被停止。</translation>
    </message>
    <message>
        <source>It was taken out of the queue.</source>
        <translation>它已被移出队列。</translation>
    </message>
    <message>
        <source>Its agent made changes outside its own work: %1.</source>
        <translation>它的智能体在工作范围之外做了改动：%T1。</translation>
    </message>
    <message>
        <source>Its agent removed %1 from git&apos;s stash.</source>
        <translation>它的智能体从 git 的贮藏中移除了 %1。</translation>
    </message>
    <message>
        <source>Its agent stashed %1 and did not take that back, so it is not in the card&apos;s changes.</source>
        <translation>它的智能体贮藏了 %1 且未取回，因此这些内容不在卡片的改动中。</translation>
    </message>
    <message>
        <source>Its agent took in changes from a stash entry that is not its own: %1.</source>
        <translation>它的智能体引入了不属于自己的贮藏条目中的改动：%1。</translation>
    </message>
    <message>
        <source>Its answer has a form that this version does not know.</source>
        <translation>此版本无法识别其应答的格式。</translation>
    </message>
    <message>
        <source>Its branch and last snapshot keep the work: repair it to go on.</source>
        <translation>其分支和最近的快照保留着工作：修复后即可继续。</translation>
    </message>
    <message>
        <source>Its branch has commits that you took off %1.</source>
        <translation>其分支含有你已从 %1 上撤下的提交。</translation>
    </message>
    <message>
        <source>Its branch is not on this machine.</source>
        <translation>其分支不在这台电脑上。</translation>
    </message>
    <message>
        <source>Its build names no release feed, so nothing was checked.</source>
        <translation>此构建未指定发布源，因此未做检查。</translation>
    </message>
    <message>
        <source>Its checks could not run.</source>
        <translation>其检查无法运行。</translation>
    </message>
    <message>
        <source>Its code, its text or the check profile has changed since it was proven.</source>
        <translation>证实之后，其代码、内容或检查配置有改动。</translation>
    </message>
    <message>
        <source>Its column %1 does not exist.</source>
        <translation>它所在的列%1不存在。</translation>
    </message>
    <message>
        <source>Its compiled extensions must be built again.</source>
        <translation>其编译扩展需要重新构建。</translation>
    </message>
    <message>
        <source>Its earlier work is not on this machine.</source>
        <translation>它之前的工作不在这台电脑上。</translation>
    </message>
    <message>
        <source>Its file was edited to put it in %1 while %2 was still working.</source>
        <translation>%2 仍在工作时，有人编辑其文件把它放入了 %1。</translation>
    </message>
    <message>
        <source>Its folder was gone.</source>
        <translation>其文件夹已不存在。</translation>
    </message>
    <message>
        <source>Its headings are %1.</source>
        <translation>它的表头是 %1。</translation>
    </message>
    <message>
        <source>Its latest work has not been pushed from %1.</source>
        <translation>其最新工作尚未从 %1 推送。</translation>
    </message>
    <message>
        <source>Its lease was taken away.</source>
        <translation>其租约已被收回。</translation>
    </message>
    <message>
        <source>Its levels; the first is the default.</source>
        <translation>它的级别，第一个为默认。</translation>
    </message>
    <message>
        <source>Its models; the first is the default.</source>
        <translation>它的模型，第一个为默认。</translation>
    </message>
    <message>
        <source>Its process has ended.</source>
        <translation>其进程已结束。</translation>
    </message>
    <message>
        <source>Its receipt is not on this machine.</source>
        <translation>其检查凭据不在这台电脑上。</translation>
    </message>
    <message>
        <source>Its tests noticed none of %1 small changes to its code.</source>
        <translation>对其代码做的 %1 处小改动，其测试一处也没有发现。</translation>
    </message>
    <message>
        <source>Its ticket is gone</source>
        <translation>其工单已消失</translation>
    </message>
    <message>
        <source>Its ticket is no longer in %1, or no longer yours.</source>
        <translation>其工单已不在 %1 中，或不再属于你。</translation>
    </message>
    <message>
        <source>Its ticket is not among yours in %1.</source>
        <translation>你在 %1 中的工单里没有它。</translation>
    </message>
    <message>
        <source>Its transcript could not be written: %1.</source>
        <translation>无法写入其运行记录：%1。</translation>
    </message>
    <message>
        <source>Its transcript is %1</source>
        <translation>它的运行记录在 %1</translation>
    </message>
    <message>
        <source>Its work builds on %1, which %2 lacks here.</source>
        <translation>其工作基于 %1，而这里的 %2 没有该提交。</translation>
    </message>
    <message>
        <source>Its work has landed.</source>
        <translation>其工作已合入。</translation>
    </message>
    <message>
        <source>Its work is not on %1, so the cards that wait for it still wait.</source>
        <translation>它的工作不在 %1 上，因此等待它的卡片仍在等待。</translation>
    </message>
    <message>
        <source>Its work is on %1.</source>
        <translation>其工作在 %1 上。</translation>
    </message>
    <message>
        <source>Its worktree could not be compared with what landed.</source>
        <translation>无法将其工作树与已合入的内容比较。</translation>
    </message>
    <message>
        <source>Its worktree could not be prepared.</source>
        <translation>无法准备其工作树。</translation>
    </message>
    <message>
        <source>Its worktree has changes that no check has run on: %1.</source>
        <translation>其工作树中有未经检查的改动：%1。</translation>
    </message>
    <message>
        <source>Its worktree has edits that were made after the last checks: %1.</source>
        <translation>其工作树中有上次检查之后的编辑：%1。</translation>
    </message>
    <message>
        <source>Its worktree has files that did not land: %1.</source>
        <translation>其工作树中有未合入的文件：%1。</translation>
    </message>
    <message>
        <source>Its worktree has later changes.</source>
        <translation>其工作树中有后来的改动。</translation>
    </message>
    <message>
        <source>Its worktree is %1, so the files there are not the card&apos;s work.</source>
        <translation>其工作树%T1，因此其中的文件不是这张卡片的工作。</translation>
    </message>
    <message>
        <source>Its worktree was %1, so the files there were not taken as the card&apos;s work.</source>
        <translation>其工作树当时%T1，因此其中的文件未被算作这张卡片的工作。</translation>
    </message>
    <message>
        <source>KANBAN_ADMIN_TOKEN must be k_ and 32 small hexadecimal digits.</source>
        <translation>KANBAN_ADMIN_TOKEN 必须由 k_ 和 32 位小写十六进制数字组成。</translation>
    </message>
    <message>
        <source>Kanban Desktop</source>
        <translation>Kanban Desktop</translation>
    </message>
    <message>
        <source>Kanban Desktop on %1</source>
        <translation>Kanban Desktop on %1</translation>
    </message>
    <message>
        <source>Keep uncommitted work</source>
        <translation>Keep uncommitted work</translation>
    </message>
    <message>
        <source>Kept</source>
        <translation>已保留</translation>
    </message>
    <message>
        <source>Kept from its worktree</source>
        <translation>从其工作树中保留的内容</translation>
    </message>
    <message>
        <source>Kept in %1: %2.</source>
        <translation>已保留在 %T1：%2。</translation>
    </message>
    <message>
        <source>Ladder</source>
        <translation>升级阶梯</translation>
    </message>
    <message>
        <source>Landed</source>
        <translation>已合入</translation>
    </message>
    <message>
        <source>Landed on %1 as %2</source>
        <translation>已合入 %1，提交为 %2</translation>
    </message>
    <message>
        <source>Landed: %1</source>
        <translation>已合入：%1</translation>
    </message>
    <message>
        <source>Landing</source>
        <translation>正在合入</translation>
    </message>
    <message>
        <source>Landing reverted</source>
        <translation>合入已还原</translation>
    </message>
    <message>
        <source>Last, it %1</source>
        <translation>最后，它%T1</translation>
    </message>
    <message>
        <source>Last, it %1.</source>
        <translation>最后，它%T1。</translation>
    </message>
    <message>
        <source>Later changes in its worktree or on its branch were left out: %1.</source>
        <translation>其工作树或分支上后来的改动未被纳入：%1。</translation>
    </message>
    <message>
        <source>Later commits conflict in %1.</source>
        <translation>之后的提交在 %1 中有冲突。</translation>
    </message>
    <message>
        <source>Launch at most this many agents in a run; 0 is no cap.</source>
        <translation>一次运行最多启动这么多次智能体；0 表示不限。</translation>
    </message>
    <message>
        <source>Lease</source>
        <translation>Lease</translation>
    </message>
    <message>
        <source>Lease minutes</source>
        <translation>租期（分钟）</translation>
    </message>
    <message>
        <source>Leave it where it is.</source>
        <translation>请不要移动它。</translation>
    </message>
    <message>
        <source>Left for the next run.</source>
        <translation>留待下一次运行。</translation>
    </message>
    <message>
        <source>Left out of the landing</source>
        <translation>未纳入合入</translation>
    </message>
    <message>
        <source>Left out of the work</source>
        <translation>未纳入工作</translation>
    </message>
    <message>
        <source>Work inside a submodule cannot land with the card: %1.</source>
        <translation>子模块内的工作无法随卡片合入：%1。</translation>
    </message>
    <message>
        <source>Left out, as part of the board: %1.</source>
        <translation>属于看板，未纳入：%1。</translation>
    </message>
    <message>
        <source>Let git merge cards by field, so that two people&apos;s changes to one card do not conflict.</source>
        <translation>让 git 按字段合并卡片，这样两人对同一张卡片的修改不会冲突。</translation>
    </message>
    <message>
        <source>Let it end or, if no git is running, delete that file.</source>
        <translation>请等它结束；若没有 git 在运行，请删除该文件。</translation>
    </message>
    <message>
        <source>Let it end, or remove the lock file, and try again.</source>
        <translation>请等它结束或删除锁文件，然后重试。</translation>
    </message>
    <message>
        <source>Lib</source>
        <translation>Lib</translation>
    </message>
    <message>
        <source>Links</source>
        <translation>关联</translation>
    </message>
    <message>
        <source>Log</source>
        <translation>Log</translation>
    </message>
    <message>
        <source>Look at %1 before you accept the card.</source>
        <translation>接受卡片之前，请先查看 %1。</translation>
    </message>
    <message>
        <source>Look at the handoff, then start the loop to go on.</source>
        <translation>请查看交接，然后启动循环以继续。</translation>
    </message>
    <message>
        <source>Look at what has changed in the project, then go on with: %1</source>
        <translation>先查看项目中的改动，然后继续：%1</translation>
    </message>
    <message>
        <source>Look at what has changed in the project, then go on.</source>
        <translation>先查看项目中的改动，然后继续。</translation>
    </message>
    <message>
        <source>Look at what has changed, then go on with: %1</source>
        <translation>先查看已有的改动，然后继续：%1</translation>
    </message>
    <message>
        <source>Look at what has changed, then go on.</source>
        <translation>先查看已有的改动，然后继续。</translation>
    </message>
    <message>
        <source>Look for a newer version where you got this one.</source>
        <translation>请到获取此版本的地方查看是否有新版本。</translation>
    </message>
    <message>
        <source>Looked for `%1` in: %2.</source>
        <translation>已在以下位置查找 `%1`：%T2。</translation>
    </message>
    <message>
        <source>Loop</source>
        <translation>循环</translation>
    </message>
    <message>
        <source>Make `%1 install` work in the project&apos;s folder.</source>
        <translation>请让 `%1 install` 能在项目文件夹中成功运行。</translation>
    </message>
    <message>
        <source>Make it work in a fresh clone, or change `worktrees.setup`, and rehearse again.</source>
        <translation>请让它能在全新的克隆中运行，或修改 `worktrees.setup`，然后重新演练。</translation>
    </message>
    <message>
        <source>Make one with `git init`.</source>
        <translation>请用 `git init` 创建。</translation>
    </message>
    <message>
        <source>Make one with `kanban init`.</source>
        <translation>请用 `kanban init` 创建。</translation>
    </message>
    <message>
        <source>Make the project&apos;s environment again.</source>
        <translation>请重新创建项目的环境。</translation>
    </message>
    <message>
        <source>Make them yours, and try again.</source>
        <translation>请将它们改为你所有，然后重试。</translation>
    </message>
    <message>
        <source>Makefile</source>
        <translation>Makefile</translation>
    </message>
    <message>
        <source>May not belong in the work</source>
        <translation>可能不应属于这项工作</translation>
    </message>
    <message>
        <source>Meanwhile</source>
        <translation>与此同时</translation>
    </message>
    <message>
        <source>Memory</source>
        <translation>Memory</translation>
    </message>
    <message>
        <source>Mend it before you start a run.</source>
        <translation>请先修复再开始运行。</translation>
    </message>
    <message>
        <source>Mend it in an editor.</source>
        <translation>请在编辑器中修正。</translation>
    </message>
    <message>
        <source>Mend that first, or land it anyway.</source>
        <translation>请先修复它，或仍然合入。</translation>
    </message>
    <message>
        <source>Mend the file, or delete it to have checks proposed.</source>
        <translation>请修正该文件，或删除它以便重新提议检查。</translation>
    </message>
    <message>
        <source>Mend the tests, or give the command that runs them.</source>
        <translation>请修正测试，或给出运行测试的命令。</translation>
    </message>
    <message>
        <source>Mend this, and try again: %1</source>
        <translation>请先解决此问题再重试：%1</translation>
    </message>
    <message>
        <source>Merge %1</source>
        <translation>Merge %1</translation>
    </message>
    <message>
        <source>Merged</source>
        <translation>已合并</translation>
    </message>
    <message>
        <source>Merging</source>
        <translation>正在合并</translation>
    </message>
    <message>
        <source>Merging %1 with %2 at %3.</source>
        <translation>正在合并 %1 与 %2（%3）。</translation>
    </message>
    <message>
        <source>Milestone</source>
        <translation>Milestone</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Model: %1, from %2</source>
        <translation>模型：%1，来自%T2</translation>
    </message>
    <message>
        <source>Models</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Move it back to have it worked on again.</source>
        <translation>把它移回去才能再次处理。</translation>
    </message>
    <message>
        <source>Move it back to have it worked on.</source>
        <translation>把它移回去才能处理。</translation>
    </message>
    <message>
        <source>Move it to one that does.</source>
        <translation>请把它移到现有的列。</translation>
    </message>
    <message>
        <source>Name a card to move.</source>
        <translation>请指定要移动的卡片。</translation>
    </message>
    <message>
        <source>Name another as `landsOn` in the card&apos;s file.</source>
        <translation>请在卡片文件中用 `landsOn` 指定其他分支。</translation>
    </message>
    <message>
        <source>Name one with --map title=HEADING.</source>
        <translation>Name one with --map title=HEADING.</translation>
    </message>
    <message>
        <source>Name yours in the setting `chat.terminal`.</source>
        <translation>请在设置 `chat.terminal` 中指定你的终端。</translation>
    </message>
    <message>
        <source>Needs</source>
        <translation>Needs</translation>
    </message>
    <message>
        <source>Needs definition</source>
        <translation>待定义</translation>
    </message>
    <message>
        <source>Needs triage</source>
        <translation>待分诊</translation>
    </message>
    <message>
        <source>Needs you</source>
        <translation>待你处理</translation>
    </message>
    <message>
        <source>Needs your answer</source>
        <translation>需要你回答</translation>
    </message>
    <message>
        <source>New cards start from %1, and land there.</source>
        <translation>新卡片从 %1 开始，也合入到那里。</translation>
    </message>
    <message>
        <source>Next</source>
        <translation>下一步</translation>
    </message>
    <message>
        <source>No In Progress column follows this one.</source>
        <translation>此列之后没有进行中列。</translation>
    </message>
    <message>
        <source>No agent CLI has had a conversation about this card on this machine.</source>
        <translation>这台电脑上还没有智能体 CLI 就此卡片进行过对话。</translation>
    </message>
    <message>
        <source>No agent CLI was found.</source>
        <translation>未找到智能体 CLI。</translation>
    </message>
    <message>
        <source>No agent can take work (%1).</source>
        <translation>没有智能体可以接手工作（%1）。</translation>
    </message>
    <message>
        <source>No agent can take work now.</source>
        <translation>目前没有智能体可以接手工作。</translation>
    </message>
    <message>
        <source>No agent has worked on it here, so its changes are not known.</source>
        <translation>没有智能体在这里处理过它，因此不知道其改动。</translation>
    </message>
    <message>
        <source>No agent is chosen.</source>
        <translation>尚未选择智能体。</translation>
    </message>
    <message>
        <source>No check fails when these are broken, so none tests them: %1.</source>
        <translation>破坏这些文件后没有检查失败，说明没有检查测试它们：%1。</translation>
    </message>
    <message>
        <source>No check proves: %1.</source>
        <translation>没有检查能证实：%1。</translation>
    </message>
    <message>
        <source>No column fits the status %1, so %2 takes %3.</source>
        <translation>没有与状态 %1 对应的列，因此 %T3放入 %2。</translation>
    </message>
    <message>
        <source>No column of %1 is known to hold the titles.</source>
        <translation>无法确定 %1 的哪一列是标题。</translation>
    </message>
    <message>
        <source>No line differs: the file is empty, or only its name or mode changed.</source>
        <translation>没有不同的行：文件为空，或只改了名称或权限。</translation>
    </message>
    <message>
        <source>No link %1 is set up on this computer.</source>
        <translation>这台电脑上没有设置关联%1。</translation>
    </message>
    <message>
        <source>No loop is running on this board.</source>
        <translation>此看板上没有循环在运行。</translation>
    </message>
    <message>
        <source>No other file has the id of %1.</source>
        <translation>没有其他文件与 %1 的 ID 相同。</translation>
    </message>
    <message>
        <source>No sandbox.</source>
        <translation>没有沙箱。</translation>
    </message>
    <message>
        <source>No shell.</source>
        <translation>不经 shell。</translation>
    </message>
    <message>
        <source>No task in %1 can be read.</source>
        <translation>%1 中没有可读取的任务。</translation>
    </message>
    <message>
        <source>No terminal was found.</source>
        <translation>未找到终端。</translation>
    </message>
    <message>
        <source>No test fails without the change and passes with it.</source>
        <translation>没有测试在缺少该改动时失败、有了该改动后通过。</translation>
    </message>
    <message>
        <source>No tests for Python, Node, Rust, Go or Make were found.</source>
        <translation>未找到 Python、Node、Rust、Go 或 Make 的测试。</translation>
    </message>
    <message>
        <source>No verifier has passed it.</source>
        <translation>尚无验证者通过它。</translation>
    </message>
    <message>
        <source>Not confirmed</source>
        <translation>未确认</translation>
    </message>
    <message>
        <source>Not finished</source>
        <translation>未完成</translation>
    </message>
    <message>
        <source>Not its own stash</source>
        <translation>不属于它的贮藏</translation>
    </message>
    <message>
        <source>Not kept, for %1: %2</source>
        <translation>%1 未保留的值：%2</translation>
    </message>
    <message>
        <source>Not landed</source>
        <translation>未合入</translation>
    </message>
    <message>
        <source>Not landed.</source>
        <translation>未合入。</translation>
    </message>
    <message>
        <source>Not merged</source>
        <translation>未合并</translation>
    </message>
    <message>
        <source>Not proven</source>
        <translation>未证实</translation>
    </message>
    <message>
        <source>Note from %1</source>
        <translation>%1 的备注</translation>
    </message>
    <message>
        <source>Nothing has changed since these results, so nothing ran.</source>
        <translation>得出这些结果后没有任何变化，因此未再运行。</translation>
    </message>
    <message>
        <source>Nothing is left for the agent to do.</source>
        <translation>智能体已没有可做的工作。</translation>
    </message>
    <message>
        <source>Nothing of the project is committed, so a card&apos;s worktree would be empty.</source>
        <translation>项目还没有提交任何内容，卡片的工作树会是空的。</translation>
    </message>
    <message>
        <source>Nothing shows that the agent did that.</source>
        <translation>没有迹象表明这是智能体所为。</translation>
    </message>
    <message>
        <source>Nothing was changed.</source>
        <translation>没有任何改动。</translation>
    </message>
    <message>
        <source>Nothing was kept.</source>
        <translation>未保留任何内容。</translation>
    </message>
    <message>
        <source>Nothing was reverted.</source>
        <translation>未还原任何内容。</translation>
    </message>
    <message>
        <source>Nothing yet.</source>
        <translation>暂无内容。</translation>
    </message>
    <message>
        <source>Old tests may change.</source>
        <translation>允许修改旧测试。</translation>
    </message>
    <message>
        <source>On %1, as %2.</source>
        <translation>已合入 %1，提交为 %2。</translation>
    </message>
    <message>
        <source>On Linux, set up GNOME Keyring or KWallet.</source>
        <translation>在 Linux 上，请配置 GNOME Keyring 或 KWallet。</translation>
    </message>
    <message>
        <source>On a server&apos;s board, push each card&apos;s branch, so that other machines can go on with it or land it.</source>
        <translation>在服务器看板上推送每张卡片的分支，以便其他机器继续或合入。</translation>
    </message>
    <message>
        <source>On the base: %1</source>
        <translation>在基准上：%T1</translation>
    </message>
    <message>
        <source>On the merged result: %1.</source>
        <translation>在合并结果上：%T1。</translation>
    </message>
    <message>
        <source>On the merged result: no check ran.</source>
        <translation>在合并结果上：没有运行检查。</translation>
    </message>
    <message>
        <source>One ends in five groups of digits and letters, with dashes.</source>
        <translation>密钥以五组数字和字母结尾，用短横线连接。</translation>
    </message>
    <message>
        <source>One of the repository&apos;s content filters does not work.</source>
        <translation>仓库的某个内容过滤器无法工作。</translation>
    </message>
    <message>
        <source>Only %1 is imported from the zip, not %2.</source>
        <translation>只导入 zip 中的 %1，不导入 %2。</translation>
    </message>
    <message>
        <source>Only a date such as 2026-12-25 is read, so %1 stays as text in Activity.</source>
        <translation>只能识别 2026-12-25 这样的日期，因此 %1 以文字形式保留在动态中。</translation>
    </message>
    <message>
        <source>Only a person can accept a card.</source>
        <translation>只有人才能接受卡片。</translation>
    </message>
    <message>
        <source>Only a person can do that.</source>
        <translation>只有人才能这样做。</translation>
    </message>
    <message>
        <source>Only a person can move %1 to %2.</source>
        <translation>只有人才能把%1移到 %2。</translation>
    </message>
    <message>
        <source>Only tasks, drafts and completed tasks are imported, not %1.</source>
        <translation>只导入任务、草稿和已完成的任务，不导入 %T1。</translation>
    </message>
    <message>
        <source>Only the first %L1 lines are shown.</source>
        <translation>仅显示前 %1 行。</translation>
    </message>
    <message>
        <source>Open the shop</source>
        <translation>Open the shop</translation>
    </message>
    <message>
        <source>OpenViking has rejected the key: %1</source>
        <translation>OpenViking 拒绝了该密钥：%1</translation>
    </message>
    <message>
        <source>OpenViking is still indexing the task.</source>
        <translation>OpenViking 仍在为该任务建立索引。</translation>
    </message>
    <message>
        <source>OpenViking replied with error %1: %2</source>
        <translation>OpenViking 返回错误 %1：%2</translation>
    </message>
    <message>
        <source>Opened %1 in a terminal.</source>
        <translation>已在终端中打开 %1。</translation>
    </message>
    <message>
        <source>Orchestrator leaves out</source>
        <translation>调度器排除项</translation>
    </message>
    <message>
        <source>Our %1 was: %2</source>
        <translation>我们的%T1原为：%2</translation>
    </message>
    <message>
        <source>Out of usage</source>
        <translation>额度用尽</translation>
    </message>
    <message>
        <source>Output</source>
        <translation>Output</translation>
    </message>
    <message>
        <source>Over the limit of 1 MB for a diff: %1.</source>
        <translation>超过了差异显示的 1 MB 上限：%T1。</translation>
    </message>
    <message>
        <source>Package</source>
        <translation>Package</translation>
    </message>
    <message>
        <source>Parent</source>
        <translation>父卡片</translation>
    </message>
    <message>
        <source>Passed over %1 above the headings: %2.</source>
        <translation>已跳过表头上方的 %T1：%2。</translation>
    </message>
    <message>
        <source>Passed, %L1</source>
        <translation>通过，%1</translation>
    </message>
    <message>
        <source>Passed, %L1 s</source>
        <translation>通过，%1 秒</translation>
    </message>
    <message>
        <source>Passed, but for tests that fail on the base too, %L1</source>
        <translation>除了在基准上同样失败的测试外均通过，%1</translation>
    </message>
    <message>
        <source>Passed, but for tests that fail on the base too, %L1 s</source>
        <translation>除了在基准上同样失败的测试外均通过，%1 秒</translation>
    </message>
    <message>
        <source>Path</source>
        <translation>路径</translation>
    </message>
    <message>
        <source>Pipfile</source>
        <translation>Pipfile</translation>
    </message>
    <message>
        <source>Plan</source>
        <translation>计划</translation>
    </message>
    <message>
        <source>Plan from %1</source>
        <translation>%1 的计划</translation>
    </message>
    <message>
        <source>Plane</source>
        <translation>Plane</translation>
    </message>
    <message>
        <source>Plane has asked for a pause.</source>
        <translation>Plane 要求暂停请求。</translation>
    </message>
    <message>
        <source>Plane has rejected the token.</source>
        <translation>Plane 拒绝了该令牌。</translation>
    </message>
    <message>
        <source>Plane replied with error %1: %2</source>
        <translation>Plane 返回错误 %1：%2</translation>
    </message>
    <message>
        <source>Polar | None</source>
        <translation>Polar | None</translation>
    </message>
    <message>
        <source>Priority</source>
        <translation>优先级</translation>
    </message>
    <message>
        <source>Pro is licensed until %1.</source>
        <translation>Pro 已授权至 %1。</translation>
    </message>
    <message>
        <source>Pro is licensed.</source>
        <translation>Pro 已授权。</translation>
    </message>
    <message>
        <source>Pro stays on until %1.</source>
        <translation>Pro 可继续使用至 %1。</translation>
    </message>
    <message>
        <source>Profile</source>
        <translation>Profile</translation>
    </message>
    <message>
        <source>Progress</source>
        <translation>Progress</translation>
    </message>
    <message>
        <source>Progress from %1</source>
        <translation>%1 报告的进度</translation>
    </message>
    <message>
        <source>Progress is 0 to 100, not %1.</source>
        <translation>进度应为 0 到 100，而不是 %1。</translation>
    </message>
    <message>
        <source>Project name</source>
        <translation>项目名称</translation>
    </message>
    <message>
        <source>Pull request opened</source>
        <translation>已创建拉取请求</translation>
    </message>
    <message>
        <source>Push branches</source>
        <translation>推送分支</translation>
    </message>
    <message>
        <source>Push it there, and pull.</source>
        <translation>请在那里推送，再在这里拉取。</translation>
    </message>
    <message>
        <source>Push that from %1, and pull.</source>
        <translation>请从 %1 推送它，再在这里拉取。</translation>
    </message>
    <message>
        <source>Python</source>
        <translation>Python</translation>
    </message>
    <message>
        <source>Questions</source>
        <translation>问题</translation>
    </message>
    <message>
        <source>Quit Kanban Desktop, and unpack the archive in place of its folder.</source>
        <translation>请退出 Kanban Desktop，解压该压缩包并替换原来的文件夹。</translation>
    </message>
    <message>
        <source>Quit Kanban Desktop, open the disk image, and drag the app to Applications.</source>
        <translation>请退出 Kanban Desktop，打开磁盘映像，然后将应用拖到“应用程序”文件夹。</translation>
    </message>
    <message>
        <source>Quit Kanban Desktop, then run the installer.</source>
        <translation>请退出 Kanban Desktop，然后运行安装程序。</translation>
    </message>
    <message>
        <source>Raise or clear `loop.max_dispatches`.</source>
        <translation>请调高或清除 `loop.max_dispatches`。</translation>
    </message>
    <message>
        <source>Reached its stop time, %1.</source>
        <translation>已到停止时间 %T1。</translation>
    </message>
    <message>
        <source>Reached the budget of %1; no credits ran out.</source>
        <translation>已达到 %T1的预算，额度并未用尽。</translation>
    </message>
    <message>
        <source>Read %1 and do what it says.</source>
        <translation>Read %1 and do what it says.</translation>
    </message>
    <message>
        <source>Read the transcript.</source>
        <translation>请阅读运行记录。</translation>
    </message>
    <message>
        <source>Read the transcript: the work itself may be done.</source>
        <translation>请阅读运行记录：工作本身可能已经完成。</translation>
    </message>
    <message>
        <source>Ready</source>
        <translation>Ready</translation>
    </message>
    <message>
        <source>Ready for review</source>
        <translation>待审阅</translation>
    </message>
    <message>
        <source>Record progress, notes, plans and handoffs as you go, and end with the report.</source>
        <translation>Record progress, notes, plans and handoffs as you go, and end with the report.</translation>
    </message>
    <message>
        <source>Rehearsal %1: not ready.</source>
        <translation>%T1演练：未就绪。</translation>
    </message>
    <message>
        <source>Rehearsal %1: ready.</source>
        <translation>%T1演练：已就绪。</translation>
    </message>
    <message>
        <source>Rehearsal | None</source>
        <translation>Rehearsal | None</translation>
    </message>
    <message>
        <source>Related tasks come from OpenViking, and this board has no link to it.</source>
        <translation>相关任务来自 OpenViking，而此看板未与它关联。</translation>
    </message>
    <message>
        <source>Remove it, or give this one another name.</source>
        <translation>请移除它，或为这个关联另取名称。</translation>
    </message>
    <message>
        <source>Remove one dependency.</source>
        <translation>请移除一项依赖。</translation>
    </message>
    <message>
        <source>Rename that one: `git branch -m kanban NEW-NAME`.</source>
        <translation>请重命名该分支：`git branch -m kanban NEW-NAME`。</translation>
    </message>
    <message>
        <source>Reply from %1</source>
        <translation>来自 %1 的回复</translation>
    </message>
    <message>
        <source>Reported in Activity.</source>
        <translation>已在动态中报告。</translation>
    </message>
    <message>
        <source>Repository | None</source>
        <translation>Repository | None</translation>
    </message>
    <message>
        <source>Request changes, or settle it with %1.</source>
        <translation>请要求修改，或用 %1 确认。</translation>
    </message>
    <message>
        <source>Restore an allowance or set up another CLI, then start again.</source>
        <translation>请恢复额度或配置另一个 CLI，然后重新启动。</translation>
    </message>
    <message>
        <source>Resumed after the reset.</source>
        <translation>额度重置后继续。</translation>
    </message>
    <message>
        <source>Retry a blocked attempt, or one with no report, with the ladder&apos;s next model.</source>
        <translation>尝试受阻或没有报告时，用升级阶梯中的下一个模型重试。</translation>
    </message>
    <message>
        <source>Retrying after %1 (attempt %2)</source>
        <translation>出现 %1 后重试（第 %2 次）</translation>
    </message>
    <message>
        <source>Revert &quot;%1&quot;</source>
        <translation>Revert &quot;%1&quot;</translation>
    </message>
    <message>
        <source>Revert %1 by hand.</source>
        <translation>请手动还原 %1。</translation>
    </message>
    <message>
        <source>Revert that first.</source>
        <translation>请先还原。</translation>
    </message>
    <message>
        <source>Review</source>
        <translation>审阅</translation>
    </message>
    <message>
        <source>Review definitions</source>
        <translation>审阅定义</translation>
    </message>
    <message>
        <source>Review the work</source>
        <translation>审查工作</translation>
    </message>
    <message>
        <source>Rewound to %1</source>
        <translation>已回退到 %1</translation>
    </message>
    <message>
        <source>Run %1.</source>
        <translation>请运行 %1。</translation>
    </message>
    <message>
        <source>Run `git init` there, and commit the project&apos;s files.</source>
        <translation>请在那里运行 `git init`，并提交项目的文件。</translation>
    </message>
    <message>
        <source>Run `kanban commit`.</source>
        <translation>请运行 `kanban commit`。</translation>
    </message>
    <message>
        <source>Run `kanban doctor --fix` first.</source>
        <translation>请先运行 `kanban doctor --fix`。</translation>
    </message>
    <message>
        <source>Run `kanban remote connect`, or make a board here with `kanban init`.</source>
        <translation>请运行 `kanban remote connect`，或用 `kanban init` 在此创建看板。</translation>
    </message>
    <message>
        <source>Run `kanban worktree repair %1 --merge` first.</source>
        <translation>请先运行 `kanban worktree repair %1 --merge`。</translation>
    </message>
    <message>
        <source>Run the card again later.</source>
        <translation>请稍后重新运行卡片。</translation>
    </message>
    <message>
        <source>Run the card again to go on.</source>
        <translation>重新运行卡片即可继续。</translation>
    </message>
    <message>
        <source>Run the card again when it resets, or set a fallback agent.</source>
        <translation>请在额度重置后重新运行卡片，或设置后备智能体。</translation>
    </message>
    <message>
        <source>Running</source>
        <translation>运行中</translation>
    </message>
    <message>
        <source>Running checks</source>
        <translation>正在检查</translation>
    </message>
    <message>
        <source>Running the checks takes them in: `kanban checks run %1`.</source>
        <translation>运行检查即可将其纳入：`kanban checks run %1`。</translation>
    </message>
    <message>
        <source>Runs for that alert, instead of a desktop notification.</source>
        <translation>提醒时运行此命令，代替桌面通知。</translation>
    </message>
    <message>
        <source>Runs in each new worktree, such as `npm ci`.</source>
        <translation>在每个新工作树中运行，如 `npm ci`。</translation>
    </message>
    <message>
        <source>Same files</source>
        <translation>相同的文件</translation>
    </message>
    <message>
        <source>Save it again as UTF-8.</source>
        <translation>请重新保存为 UTF-8。</translation>
    </message>
    <message>
        <source>Say how the agent should go on, or mend it yourself and run the checks again.</source>
        <translation>请说明智能体该如何继续，或自行修复后重新运行检查。</translation>
    </message>
    <message>
        <source>Say so once, when a run finds nothing to do.</source>
        <translation>运行发现无事可做时，提醒一次。</translation>
    </message>
    <message>
        <source>Say what should change.</source>
        <translation>请说明需要修改什么。</translation>
    </message>
    <message>
        <source>Say what to search for.</source>
        <translation>请说明要搜索什么。</translation>
    </message>
    <message>
        <source>Say where the ticket goes: %1.</source>
        <translation>请指定工单的位置：%1。</translation>
    </message>
    <message>
        <source>Say which agent splits the text, with --agent: %1.</source>
        <translation>请用 --agent 指定拆分文本的智能体：%1。</translation>
    </message>
    <message>
        <source>Say which of the server&apos;s projects, with --project or KANBAN_PROJECT.</source>
        <translation>请用 --project 或 KANBAN_PROJECT 指定服务器上的项目。</translation>
    </message>
    <message>
        <source>Say which other column the cards of %1 go to.</source>
        <translation>请说明 %1 中的卡片要移到哪一列。</translation>
    </message>
    <message>
        <source>Say which project or board the ticket goes to.</source>
        <translation>请指定工单所属的项目或看板。</translation>
    </message>
    <message>
        <source>Say why, with --reason.</source>
        <translation>请用 --reason 说明原因。</translation>
    </message>
    <message>
        <source>Scripts</source>
        <translation>Scripts</translation>
    </message>
    <message>
        <source>See Activity.</source>
        <translation>见动态。</translation>
    </message>
    <message>
        <source>See cursor.com/cli (the npm package of that name is unrelated)</source>
        <translation>见 cursor.com/cli（同名的 npm 包与其无关）</translation>
    </message>
    <message>
        <source>Send a token, in the header X-Kanban-Key or as Authorization: Bearer.</source>
        <translation>请通过请求头 X-Kanban-Key 或 Authorization: Bearer 发送令牌。</translation>
    </message>
    <message>
        <source>Send it a note instead.</source>
        <translation>请改为给它发备注。</translation>
    </message>
    <message>
        <source>Sent back by %1</source>
        <translation>被 %1 退回</translation>
    </message>
    <message>
        <source>Set KANBAN_KEY, or run `kanban remote connect`.</source>
        <translation>请设置 KANBAN_KEY，或运行 `kanban remote connect`。</translation>
    </message>
    <message>
        <source>Set `worktrees.folder`.</source>
        <translation>请设置 `worktrees.folder`。</translation>
    </message>
    <message>
        <source>Set aside</source>
        <translation>已另行保存</translation>
    </message>
    <message>
        <source>Set aside: the worktree was %1</source>
        <translation>已另行保存：工作树当时%T1</translation>
    </message>
    <message>
        <source>Set on the card.</source>
        <translation>已在卡片上设置。</translation>
    </message>
    <message>
        <source>Set the project up again.</source>
        <translation>请重新配置项目。</translation>
    </message>
    <message>
        <source>Setting up</source>
        <translation>正在初始化</translation>
    </message>
    <message>
        <source>Settings</source>
        <translation>设置</translation>
    </message>
    <message>
        <source>Setup command</source>
        <translation>初始化命令</translation>
    </message>
    <message>
        <source>Several cards have the id %1.</source>
        <translation>多张卡片的 ID 都是 %1。</translation>
    </message>
    <message>
        <source>Several ids end in %1.</source>
        <translation>有多个 ID 以 %1 结尾。</translation>
    </message>
    <message>
        <source>Several ids end in %1: %2.</source>
        <translation>有多个 ID 以 %1 结尾：%2。</translation>
    </message>
    <message>
        <source>Sign in to the agent&apos;s CLI in a terminal, then run the card again.</source>
        <translation>请在终端中登录智能体的 CLI，然后重新运行卡片。</translation>
    </message>
    <message>
        <source>Snapshot</source>
        <translation>Snapshot</translation>
    </message>
    <message>
        <source>Someone has changed the checks meanwhile.</source>
        <translation>检查在此期间已被他人修改。</translation>
    </message>
    <message>
        <source>Switch to a branch, and then commit the board.</source>
        <translation>请先切换到某个分支，再提交看板。</translation>
    </message>
    <message>
        <source>Take .mwnn out of the ignore list first.</source>
        <translation>请先将 .mwnn 移出忽略列表。</translation>
    </message>
    <message>
        <source>Test</source>
        <translation>Test</translation>
    </message>
    <message>
        <source>Tests are newly skipped</source>
        <translation>有测试新近被跳过</translation>
    </message>
    <message>
        <source>Tests no longer run</source>
        <translation>有测试不再运行</translation>
    </message>
    <message>
        <source>Tests were deleted</source>
        <translation>有测试被删除</translation>
    </message>
    <message>
        <source>Tests were emptied</source>
        <translation>有测试被清空</translation>
    </message>
    <message>
        <source>That command cannot fail, so it would prove nothing.</source>
        <translation>该命令不会失败，因此证实不了任何事。</translation>
    </message>
    <message>
        <source>That is its reviewed commit, %1.</source>
        <translation>那是它已审阅的提交 %1。</translation>
    </message>
    <message>
        <source>The Python dependencies could not be installed.</source>
        <translation>无法安装 Python 依赖。</translation>
    </message>
    <message>
        <source>The Python of %1 is gone.</source>
        <translation>%1 的 Python 已不存在。</translation>
    </message>
    <message>
        <source>The agent did not report these as met: %1.</source>
        <translation>智能体未报告这些已满足：%1。</translation>
    </message>
    <message>
        <source>The agent named %1, which did not need the change.</source>
        <translation>智能体指出了 %1，但它不依赖这项改动。</translation>
    </message>
    <message>
        <source>The agent named %1, which did not run.</source>
        <translation>智能体指出了 %1，但它没有运行。</translation>
    </message>
    <message>
        <source>The agent named %1, which failed.</source>
        <translation>智能体指出了 %1，但它失败了。</translation>
    </message>
    <message>
        <source>The agent of %1 %2, past the checks and your review.</source>
        <translation>%1的智能体绕过检查和你的审阅，%T2。</translation>
    </message>
    <message>
        <source>The agent of %1 left work in a stash, which is kept as %2.</source>
        <translation>%1的智能体在贮藏中留下了工作，已保留为 %2。</translation>
    </message>
    <message>
        <source>The agent that verifies, if not the one that runs the loop.</source>
        <translation>负责验证的智能体；留空则使用运行循环的那个。</translation>
    </message>
    <message>
        <source>The agent&apos;s report is kept, and the next start writes it once %1.</source>
        <translation>智能体的报告已保留，待%T1后，下次启动时会写入。</translation>
    </message>
    <message>
        <source>The base or the checks have changed.</source>
        <translation>基准或检查已更改。</translation>
    </message>
    <message>
        <source>The base&apos;s tests</source>
        <translation>基准的测试</translation>
    </message>
    <message>
        <source>The base&apos;s tests that fail on its code:%1</source>
        <translation>在其代码上失败的基准测试：%1</translation>
    </message>
    <message>
        <source>The base&apos;s tests, on the card&apos;s code.</source>
        <translation>在卡片的代码上运行基准的测试。</translation>
    </message>
    <message>
        <source>The canary</source>
        <translation>金丝雀检验</translation>
    </message>
    <message>
        <source>The canary went unnoticed: %1 still passed with the source files broken, and so tests something other than the worktree&apos;s code.</source>
        <translation>金丝雀未被发现：源文件被破坏后 %1 仍然通过，说明它测试的不是工作树的代码。</translation>
    </message>
    <message>
        <source>The canary: again with %1 broken.</source>
        <translation>金丝雀检验：破坏 %1 后再次运行。</translation>
    </message>
    <message>
        <source>The canary: again with the source files broken.</source>
        <translation>金丝雀检验：破坏源文件后再次运行。</translation>
    </message>
    <message>
        <source>The card&apos;s own tests, with one small change to its code at a time.</source>
        <translation>运行卡片自己的测试，每次对其代码做一处小改动。</translation>
    </message>
    <message>
        <source>The card&apos;s tests, on the base&apos;s code.</source>
        <translation>在基准的代码上运行卡片的测试。</translation>
    </message>
    <message>
        <source>The card&apos;s tests, with the base&apos;s configuration.</source>
        <translation>用基准的配置运行卡片的测试。</translation>
    </message>
    <message>
        <source>The check %1 (`%2`) does not run.</source>
        <translation>检查 %1（`%2`）无法运行。</translation>
    </message>
    <message>
        <source>The check %1 (`%2`) hangs.</source>
        <translation>检查 %1（`%2`）卡住了。</translation>
    </message>
    <message>
        <source>The check %1 names no program.</source>
        <translation>检查%1没有指定程序。</translation>
    </message>
    <message>
        <source>The check %1 needs a name.</source>
        <translation>检查%1需要名称。</translation>
    </message>
    <message>
        <source>The checks failed with the code broken, so they test the worktree&apos;s own.</source>
        <translation>代码被破坏后检查失败，说明它们测试的是工作树自己的代码。</translation>
    </message>
    <message>
        <source>The install failed</source>
        <translation>安装失败</translation>
    </message>
    <message>
        <source>The lockfile could not be installed, so the worktree has the versions of your checkout.</source>
        <translation>无法按锁文件安装，因此工作树使用的是你检出目录中的版本。</translation>
    </message>
    <message>
        <source>The new tests</source>
        <translation>新测试</translation>
    </message>
    <message>
        <source>The new tests on the old code</source>
        <translation>在旧代码上运行新测试</translation>
    </message>
    <message>
        <source>The old tests on the new code</source>
        <translation>在新代码上运行旧测试</translation>
    </message>
    <message>
        <source>The package.json%1 is not valid JSON.</source>
        <translation>package.json%1 不是有效的 JSON。</translation>
    </message>
    <message>
        <source>The project has no checks, so no card can be proven.</source>
        <translation>项目没有检查，因此无法证实任何卡片。</translation>
    </message>
    <message>
        <source>The project&apos;s tests cannot be run here.</source>
        <translation>项目的测试无法在这里运行。</translation>
    </message>
    <message>
        <source>The release server cannot be reached: %1.</source>
        <translation>无法连接发布服务器：%T1。</translation>
    </message>
    <message>
        <source>The settings name the agent %1, which this computer does not have.</source>
        <translation>设置中指定了智能体%1，但这台电脑上没有。</translation>
    </message>
    <message>
        <source>The sources of its compiled extensions have changed, and they could not be built.</source>
        <translation>其编译扩展的源码已更改，且无法构建。</translation>
    </message>
    <message>
        <source>The test run ended while this test was running.</source>
        <translation>运行此测试时，整个测试进程结束了。</translation>
    </message>
    <message>
        <source>The test script%1 runs %2, which package.json does not list.</source>
        <translation>测试脚本%1要运行 %2，但 package.json 中没有列出它。</translation>
    </message>
    <message>
        <source>The test script%1 waits for changes and never ends.</source>
        <translation>测试脚本%1会等待文件变化，永不结束。</translation>
    </message>
    <message>
        <source>The tests import what `%1` builds, and that failed.</source>
        <translation>测试要导入 `%1` 构建的内容，而构建失败了。</translation>
    </message>
    <message>
        <source>The tests%1 need %2, which is not on your PATH.</source>
        <translation>测试%1需要 %2，但它不在你的 PATH 中。</translation>
    </message>
    <message>
        <source>The tests%1 need what is not installed: %2.</source>
        <translation>测试%1需要尚未安装的内容：%2。</translation>
    </message>
    <message>
        <source>The work adds what looks like a secret key or token to %1.</source>
        <translation>这项工作向 %1 添加了疑似密钥或令牌的内容。</translation>
    </message>
    <message>
        <source>The work has new folders that may be build output or installed packages: %1.</source>
        <translation>这项工作包含可能是构建产物或已安装软件包的新文件夹：%1。</translation>
    </message>
    <message>
        <source>The work has over 2,000 new files, in %1.</source>
        <translation>这项工作在 %1 中有超过 2,000 个新文件。</translation>
    </message>
    <message>
        <source>The work makes these into links that leave the repository: %1.</source>
        <translation>这项工作将以下文件变成了指向仓库之外的链接：%1。</translation>
    </message>
    <message>
        <source>The work makes these larger than 10 MB: %1.</source>
        <translation>这项工作使以下文件超过 10 MB：%1。</translation>
    </message>
    <message>
        <source>The worktree needs %1, and the install failed.</source>
        <translation>工作树需要 %1，但安装失败了。</translation>
    </message>
    <message>
        <source>The worktree needs %1.</source>
        <translation>工作树需要 %1。</translation>
    </message>
    <message>
        <source>The worktree&apos;s environment could not be made: %1.</source>
        <translation>无法创建工作树的环境：%1。</translation>
    </message>
    <message>
        <source>These were stored as they are, since their content filter is not set up here: %1.</source>
        <translation>此处未设置相应的内容过滤器，以下文件按原样存储：%1。</translation>
    </message>
    <message>
        <source>Trying lines, %L1 of %L2</source>
        <translation>正在试验代码行，%1/%2</translation>
    </message>
    <message>
        <source>Updates are fetched only over HTTPS, and from another machine.</source>
        <translation>更新只能通过 HTTPS 从其他机器获取。</translation>
    </message>
    <message>
        <source>OpenViking refused (%1): %2</source>
        <translation>OpenViking 拒绝了请求（%1）：%2</translation>
    </message>
    <message>
        <source>%1 cannot be reached: %2.</source>
        <translation>无法连接 %1：%T2。</translation>
    </message>
    <message>
        <source>%1: %2 fails on %3 too.</source>
        <translation>%T1：%2 在 %3 上同样失败。</translation>
    </message>
    <message>
        <source>Check one out with `git switch BRANCH`, or make one with `git switch -c NAME`.</source>
        <translation>请用 `git switch BRANCH` 检出一个分支，或用 `git switch -c NAME` 新建。</translation>
    </message>
    <message>
        <source>Choose with `kanban task merge %1 --ours %2`, or with --theirs.</source>
        <translation>请用 `kanban task merge %1 --ours %2` 或 --theirs 作出选择。</translation>
    </message>
    <message>
        <source>Commit it in your own clone of that.</source>
        <translation>请在你自己的该子模块克隆中提交它。</translation>
    </message>
    <message>
        <source>Commit the board</source>
        <translation>提交看板</translation>
    </message>
    <message>
        <source>Commit the board after that.</source>
        <translation>之后再提交看板。</translation>
    </message>
    <message>
        <source>Commit the change in your own clone of the submodule, and push it there.</source>
        <translation>请在你自己的子模块克隆中提交此改动，并从那里推送。</translation>
    </message>
    <message>
        <source>Committed the board on %1 as %2: %3.</source>
        <translation>已在 %1 上将看板提交为 %2：%T3。</translation>
    </message>
    <message>
        <source>Correct the line that it names, and try again.</source>
        <translation>请改正它指出的那一行，然后重试。</translation>
    </message>
    <message>
        <source>Edit it, or take one side with `git checkout --ours` or `--theirs`, and then `git add` it</source>
        <translation>请编辑它，或用 `git checkout --ours` 或 `--theirs` 选择一方，然后 `git add`</translation>
    </message>
    <message>
        <source>End it with `git bisect reset`</source>
        <translation>请用 `git bisect reset` 结束它</translation>
    </message>
    <message>
        <source>Finish it with `git %1 --continue`, or abort it, and then commit the board.</source>
        <translation>请用 `git %1 --continue` 完成或将其中止，然后再提交看板。</translation>
    </message>
    <message>
        <source>Finish it with `git %1 --continue`, or run `git %2 --abort`</source>
        <translation>请用 `git %1 --continue` 完成，或运行 `git %2 --abort`</translation>
    </message>
    <message>
        <source>Held lines minutes</source>
        <translation>试验代码行的分钟数</translation>
    </message>
    <message>
        <source>How long to try which of a card&apos;s lines its tests hold; 0 is off.</source>
        <translation>花多长时间试验卡片的哪些行受其测试约束；0 表示关闭。</translation>
    </message>
    <message>
        <source>How often a card goes back to its agent: for a failed check, a missing test or the verifier&apos;s fail.</source>
        <translation>卡片退回给智能体的次数：检查失败、缺少测试或验证者判定不通过时。</translation>
    </message>
    <message>
        <source>Left out, as an editor&apos;s or the system&apos;s files: %1.</source>
        <translation>属于编辑器或系统的文件，未纳入：%1。</translation>
    </message>
    <message>
        <source>Left out, as build output or caches: %1.</source>
        <translation>属于构建产物或缓存，未纳入：%1。</translation>
    </message>
    <message>
        <source>Left out, as installed packages: %1.</source>
        <translation>属于已安装的软件包，未纳入：%1。</translation>
    </message>
    <message>
        <source>Left out, as larger than 10 MB: %1.</source>
        <translation>大于 10 MB，未纳入：%1。</translation>
    </message>
    <message>
        <source>Left out, as likely build output of over 500 files: %1.</source>
        <translation>超过 500 个文件，疑似构建产物，未纳入：%1。</translation>
    </message>
    <message>
        <source>Left out, as likely secrets: %1.</source>
        <translation>疑似机密，未纳入：%1。</translation>
    </message>
    <message>
        <source>Left out, as links that leave the repository: %1.</source>
        <translation>链接指向仓库之外，未纳入：%1。</translation>
    </message>
    <message>
        <source>Left out, since the project&apos;s .gitignore hides them: %1.</source>
        <translation>被项目的 .gitignore 隐藏，未纳入：%1。</translation>
    </message>
    <message>
        <source>Left out, since your global ignore list or .git/info/exclude hides them: %1.</source>
        <translation>被你的全局忽略列表或 .git/info/exclude 隐藏，未纳入：%1。</translation>
    </message>
    <message>
        <source>Newly passing: %1.</source>
        <translation>新通过的：%1。</translation>
    </message>
    <message>
        <source>No agent was launched.</source>
        <translation>未启动任何智能体。</translation>
    </message>
    <message>
        <source>No branch is checked out in %1 (its HEAD is detached), so the work would have nowhere to land.</source>
        <translation>%1 未检出任何分支（HEAD 处于分离状态），工作将无处合入。</translation>
    </message>
    <message>
        <source>No branch is checked out, so the work would have nowhere to land.</source>
        <translation>未检出任何分支，工作将无处合入。</translation>
    </message>
    <message>
        <source>No card %1 has a merge conflict.</source>
        <translation>卡片 %1 没有合并冲突。</translation>
    </message>
    <message>
        <source>No card can land on its branch until then.</source>
        <translation>在此之前，任何卡片都无法合入该分支。</translation>
    </message>
    <message>
        <source>No longer landed</source>
        <translation>已不在基础分支上</translation>
    </message>
    <message>
        <source>No test holds %1: %2.</source>
        <translation>%T1不受任何测试约束：%2。</translation>
    </message>
    <message>
        <source>None of the project&apos;s checks tests anything.</source>
        <translation>项目的检查都没有测试任何内容。</translation>
    </message>
    <message>
        <source>Nothing broke; no test shows the change</source>
        <translation>没有破坏任何东西；没有测试体现这项改动</translation>
    </message>
    <message>
        <source>Only a person can say what a card&apos;s proof need not show.</source>
        <translation>只有人才能说明证实卡片时无需体现的内容。</translation>
    </message>
    <message>
        <source>Some of its work gave way to the base branch&apos;s, in files that cannot be merged.</source>
        <translation>在无法合并的文件中，它的部分工作被基准分支的内容取代。</translation>
    </message>
    <message>
        <source>Someone</source>
        <translation>某人</translation>
    </message>
    <message>
        <source>Someone else changed the %1 while you were typing.</source>
        <translation>你输入时，别人修改了%T1。</translation>
    </message>
    <message>
        <source>Someone outside the app</source>
        <translation>应用之外的某人</translation>
    </message>
    <message>
        <source>Source</source>
        <translation>Source</translation>
    </message>
    <message>
        <source>Stage minutes</source>
        <translation>阶段时限（分钟）</translation>
    </message>
    <message>
        <source>Start one with `kanban session start`.</source>
        <translation>请用 `kanban session start` 开始会话。</translation>
    </message>
    <message>
        <source>Status</source>
        <translation>状态</translation>
    </message>
    <message>
        <source>Steps</source>
        <translation>步骤</translation>
    </message>
    <message>
        <source>Stop a check or a setup that runs for this long.</source>
        <translation>检查或初始化运行这么久后即停止。</translation>
    </message>
    <message>
        <source>Stop an agent that prints nothing for this long.</source>
        <translation>智能体这么久没有输出即停止。</translation>
    </message>
    <message>
        <source>Stop an agent that runs for this long.</source>
        <translation>智能体运行这么久后即停止。</translation>
    </message>
    <message>
        <source>Stop that first, or let it end.</source>
        <translation>请先将其停止，或等它结束。</translation>
    </message>
    <message>
        <source>Stop that first.</source>
        <translation>请先将其停止。</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>Stopped after the stage that was running.</source>
        <translation>已在当时的阶段结束后停止。</translation>
    </message>
    <message>
        <source>Stopped on request.</source>
        <translation>已按要求停止。</translation>
    </message>
    <message>
        <source>Switch that to another branch.</source>
        <translation>请把那里切换到其他分支。</translation>
    </message>
    <message>
        <source>Take another card: `kanban task ready` lists them.</source>
        <translation>请另选卡片：`kanban task ready` 会列出它们。</translation>
    </message>
    <message>
        <source>Takes over from %1.</source>
        <translation>从 %1 接手。</translation>
    </message>
    <message>
        <source>Terminal</source>
        <translation>终端</translation>
    </message>
    <message>
        <source>That is not a license key.</source>
        <translation>这不是许可证密钥。</translation>
    </message>
    <message>
        <source>That is over the server&apos;s limit of 16 MB for a request.</source>
        <translation>这超过了服务器每个请求 16 MB 的限制。</translation>
    </message>
    <message>
        <source>That passes by itself; no allowance is spent.</source>
        <translation>这种情况会自行恢复，额度并未用尽。</translation>
    </message>
    <message>
        <source>That takes an admin token, and this is a project&apos;s.</source>
        <translation>这需要管理员令牌，而当前是项目令牌。</translation>
    </message>
    <message>
        <source>The CLI that `chat` opens in a terminal.</source>
        <translation>`chat` 在终端中打开的 CLI。</translation>
    </message>
    <message>
        <source>The address must begin with https:// or http://, and hold no password.</source>
        <translation>地址必须以 https:// 或 http:// 开头，且不能包含密码。</translation>
    </message>
    <message>
        <source>The agent edited its copy of the check profile, which was not used.</source>
        <translation>智能体编辑了它那份检查配置，但该副本未被使用。</translation>
    </message>
    <message>
        <source>The agent gave no reason in Activity.</source>
        <translation>智能体没有在动态中说明原因。</translation>
    </message>
    <message>
        <source>The agent&apos;s result could not be written.</source>
        <translation>无法写入智能体的结果。</translation>
    </message>
    <message>
        <source>The agent&apos;s result was ignored.</source>
        <translation>智能体的结果已被忽略。</translation>
    </message>
    <message>
        <source>The agent&apos;s work could not be committed.</source>
        <translation>无法提交智能体的工作。</translation>
    </message>
    <message>
        <source>The agents are %1.</source>
        <translation>现有的智能体为 %1。</translation>
    </message>
    <message>
        <source>The app</source>
        <translation>应用</translation>
    </message>
    <message>
        <source>The app ended while the agent of %1 ran, and has yet to see what it did to your checkout and your stash.</source>
        <translation>应用在%1的智能体运行期间退出，尚未查看它对你的检出目录和贮藏做了什么。</translation>
    </message>
    <message>
        <source>The app ended while the agent was working.</source>
        <translation>应用在智能体工作时退出了。</translation>
    </message>
    <message>
        <source>The app has not run its checks on this work.</source>
        <translation>应用尚未对这项工作运行检查。</translation>
    </message>
    <message>
        <source>The app is working on this card&apos;s files.</source>
        <translation>应用正在处理此卡片的文件。</translation>
    </message>
    <message>
        <source>The app ran the checks: %1</source>
        <translation>应用已运行检查：%1</translation>
    </message>
    <message>
        <source>The assignee is ai, human or none, not %1.</source>
        <translation>负责人应为 ai、human 或 none，而不是 %1。</translation>
    </message>
    <message>
        <source>The board has no In Progress column.</source>
        <translation>看板没有进行中列。</translation>
    </message>
    <message>
        <source>The board has no changes to commit.</source>
        <translation>看板没有可提交的改动。</translation>
    </message>
    <message>
        <source>The board has uncommitted changes, so `git pull --rebase` refuses.</source>
        <translation>看板有未提交的改动，因此 `git pull --rebase` 会拒绝执行。</translation>
    </message>
    <message>
        <source>The board has uncommitted changes.</source>
        <translation>看板有未提交的改动。</translation>
    </message>
    <message>
        <source>The board waits for its end.</source>
        <translation>看板会等它结束。</translation>
    </message>
    <message>
        <source>The board was not committed.</source>
        <translation>看板未被提交。</translation>
    </message>
    <message>
        <source>The board&apos;s changes are not committed.</source>
        <translation>看板的改动尚未提交。</translation>
    </message>
    <message>
        <source>The board&apos;s files must be plain files.</source>
        <translation>看板的文件必须是普通文件。</translation>
    </message>
    <message>
        <source>The board&apos;s folder cannot be watched for changes: %1.</source>
        <translation>无法监视看板文件夹的变化：%1。</translation>
    </message>
    <message>
        <source>The board&apos;s latest changes are in a git stash.</source>
        <translation>看板的最新改动在 git 贮藏中。</translation>
    </message>
    <message>
        <source>The board&apos;s latest changes are on another branch.</source>
        <translation>看板的最新改动在另一个分支上。</translation>
    </message>
    <message>
        <source>The branch %1, which this card lands on, does not exist here.</source>
        <translation>此卡片要合入的分支 %1 在这里不存在。</translation>
    </message>
    <message>
        <source>The card file %1 is gone.</source>
        <translation>卡片文件 %1 已不存在。</translation>
    </message>
    <message>
        <source>The card has been deleted since, or can no longer be read.</source>
        <translation>此后卡片已被删除，或已无法读取。</translation>
    </message>
    <message>
        <source>The card has just been changed.</source>
        <translation>这张卡片刚刚被更改。</translation>
    </message>
    <message>
        <source>The card has no criterion %1.</source>
        <translation>卡片没有标准 %1。</translation>
    </message>
    <message>
        <source>The card has no plan.</source>
        <translation>卡片没有计划。</translation>
    </message>
    <message>
        <source>The card has no work of its own that waits to land.</source>
        <translation>此卡片没有等待合入的工作。</translation>
    </message>
    <message>
        <source>The card is no longer assigned to AI.</source>
        <translation>卡片已不再指派给 AI。</translation>
    </message>
    <message>
        <source>The card lists no criteria.</source>
        <translation>卡片没有列出标准。</translation>
    </message>
    <message>
        <source>The card stays, and the loop leaves it.</source>
        <translation>卡片会保留，循环不再处理它。</translation>
    </message>
    <message>
        <source>The card was deleted.</source>
        <translation>卡片已被删除。</translation>
    </message>
    <message>
        <source>The card was edited during the work, and the agent may not have seen that.</source>
        <translation>卡片在工作期间被编辑过，智能体可能没有看到。</translation>
    </message>
    <message>
        <source>The card was moved to %1.</source>
        <translation>卡片已被移到 %1。</translation>
    </message>
    <message>
        <source>The card&apos;s branch %1 is not on this machine, or lacks its latest work.</source>
        <translation>卡片的分支 %1 不在本机上，或缺少其最新工作。</translation>
    </message>
    <message>
        <source>The card&apos;s branch %1 is not on this machine.</source>
        <translation>卡片的分支 %1 不在这台电脑上。</translation>
    </message>
    <message>
        <source>The card&apos;s branch is checked out in %1.</source>
        <translation>卡片的分支已在 %1 中检出。</translation>
    </message>
    <message>
        <source>The card&apos;s branch still has the work.</source>
        <translation>卡片的分支仍保留着工作。</translation>
    </message>
    <message>
        <source>The card&apos;s is in commit %1.</source>
        <translation>卡片一方的内容在提交 %1 中。</translation>
    </message>
    <message>
        <source>The card&apos;s text or the check profile has changed since the agent was given it.</source>
        <translation>交给智能体之后，卡片内容或检查配置有改动。</translation>
    </message>
    <message>
        <source>The card&apos;s text was changed outside the app while an agent worked on it.</source>
        <translation>智能体工作期间，卡片内容在应用之外被修改。</translation>
    </message>
    <message>
        <source>The card&apos;s worktree has no file or folder %1.</source>
        <translation>卡片的工作树中没有文件或文件夹%1。</translation>
    </message>
    <message>
        <source>The card&apos;s worktree is gone.</source>
        <translation>卡片的工作树已不存在。</translation>
    </message>
    <message>
        <source>The check profile has changed since you approved it.</source>
        <translation>你批准之后，检查配置有改动。</translation>
    </message>
    <message>
        <source>The checkout has lost its link to its repository.</source>
        <translation>检出目录与其仓库的关联已丢失。</translation>
    </message>
    <message>
        <source>The checkout is on no branch (a detached HEAD), where a commit is easily lost.</source>
        <translation>检出目录不在任何分支上（分离的 HEAD），在此提交很容易丢失。</translation>
    </message>
    <message>
        <source>The checks were stopped.</source>
        <translation>检查已停止。</translation>
    </message>
    <message>
        <source>The code has changed since the checks began.</source>
        <translation>检查开始后代码有改动。</translation>
    </message>
    <message>
        <source>The code has changed since the verifier was given it.</source>
        <translation>交给验证者之后，代码有改动。</translation>
    </message>
    <message>
        <source>The column %1 has been changed since.</source>
        <translation>此后列 %1 被修改过。</translation>
    </message>
    <message>
        <source>The column that %1 came from no longer exists.</source>
        <translation>%1原来所在的列已不存在。</translation>
    </message>
    <message>
        <source>The columns are %1.</source>
        <translation>现有的列为 %1。</translation>
    </message>
    <message>
        <source>The content filter %1 is not set up here, and %2 should pass through it.</source>
        <translation>此处未设置内容过滤器 %1，而 %2 应经其处理。</translation>
    </message>
    <message>
        <source>The criterion %1 has been changed or removed.</source>
        <translation>标准%1已被修改或移除。</translation>
    </message>
    <message>
        <source>The demo needs a new or empty folder, and %1 is not empty.</source>
        <translation>演示需要新的或空的文件夹，而 %1 不是空的。</translation>
    </message>
    <message>
        <source>The demo needs git, which did not work: %1</source>
        <translation>演示需要 git，但 git 无法运行：%T1</translation>
    </message>
    <message>
        <source>The disk is full.</source>
        <translation>磁盘已满。</translation>
    </message>
    <message>
        <source>The download does not have the SHA-256 that the release feed gives.</source>
        <translation>下载文件的 SHA-256 与发布源给出的不一致。</translation>
    </message>
    <message>
        <source>The earlier conversation could not be resumed, so a new one begins.</source>
        <translation>无法恢复之前的对话，因此开始新对话。</translation>
    </message>
    <message>
        <source>The files are in the card&apos;s worktree and in %1.</source>
        <translation>这些文件在卡片的工作树和 %1 中。</translation>
    </message>
    <message>
        <source>The hook was not run, since its own files have changed: %1.</source>
        <translation>钩子自身的文件有改动，因此未运行：%1。</translation>
    </message>
    <message>
        <source>The import from %1 was not taken back.</source>
        <translation>未能撤销来自 %1 的导入。</translation>
    </message>
    <message>
        <source>The import is over the limit of %L1 cards.</source>
        <translation>导入超过了 %1 张卡片的上限。</translation>
    </message>
    <message>
        <source>The import is over the limit of 200 MB, unpacked.</source>
        <translation>导入超过了解压后 200 MB 的上限。</translation>
    </message>
    <message>
        <source>The index was wrong about %1.</source>
        <translation>索引中有 %T1的信息有误。</translation>
    </message>
    <message>
        <source>The journal has no card %1.</source>
        <translation>日志中没有卡片 %1。</translation>
    </message>
    <message>
        <source>The journal no longer has that change.</source>
        <translation>日志中已没有那次改动。</translation>
    </message>
    <message>
        <source>The journal no longer has the import of %1.</source>
        <translation>日志中已没有 %1 的导入记录。</translation>
    </message>
    <message>
        <source>The key is in your keyring.</source>
        <translation>密钥已存入你的密钥环。</translation>
    </message>
    <message>
        <source>The keyring did not keep it.</source>
        <translation>密钥环未能保存它。</translation>
    </message>
    <message>
        <source>The keyring failed (%1).</source>
        <translation>密钥环出错（%1）。</translation>
    </message>
    <message>
        <source>The labels or assignees of %1 are over a header&apos;s 64 KB.</source>
        <translation>%1 的标签或负责人超过了头部 64 KB 的上限。</translation>
    </message>
    <message>
        <source>The landing was stopped.</source>
        <translation>合入已停止。</translation>
    </message>
    <message>
        <source>The last attempt was blocked: %1</source>
        <translation>上一次尝试受阻：%1</translation>
    </message>
    <message>
        <source>The lease %1 cannot be read.</source>
        <translation>无法读取租约 %1。</translation>
    </message>
    <message>
        <source>The lease could not be renewed, since the server does not answer.</source>
        <translation>服务器没有响应，租约无法续期。</translation>
    </message>
    <message>
        <source>The lease could not be renewed.</source>
        <translation>无法续租。</translation>
    </message>
    <message>
        <source>The level for one stage.</source>
        <translation>某个阶段的级别。</translation>
    </message>
    <message>
        <source>The license could not be confirmed for 14 days.</source>
        <translation>已有 14 天无法确认许可证。</translation>
    </message>
    <message>
        <source>The license server does not know this key.</source>
        <translation>许可证服务器不认识此密钥。</translation>
    </message>
    <message>
        <source>The license server gave no answer: %1.</source>
        <translation>许可证服务器没有应答：%T1。</translation>
    </message>
    <message>
        <source>The license server no longer knows this key on this device.</source>
        <translation>许可证服务器已不再认可此设备上的这个密钥。</translation>
    </message>
    <message>
        <source>The limit cannot be negative.</source>
        <translation>上限不能为负数。</translation>
    </message>
    <message>
        <source>The link %1 leads elsewhere.</source>
        <translation>关联 %1 指向别处。</translation>
    </message>
    <message>
        <source>The loop brings them back from its copy.</source>
        <translation>循环会从自己的副本中恢复它们。</translation>
    </message>
    <message>
        <source>The loop has no work left.</source>
        <translation>循环已没有工作。</translation>
    </message>
    <message>
        <source>The loop moves this card when you have reported.</source>
        <translation>你报告之后，循环会移动此卡片。</translation>
    </message>
    <message>
        <source>The loop started you for %1, and moves that card by your report.</source>
        <translation>The loop started you for %1, and moves that card by your report.</translation>
    </message>
    <message>
        <source>The model for one stage.</source>
        <translation>某个阶段的模型。</translation>
    </message>
    <message>
        <source>The models to escalate through, cheapest first.</source>
        <translation>逐级升级所用的模型，最便宜的在前。</translation>
    </message>
    <message>
        <source>The new tests need the card&apos;s changes: without those, %1 failed.</source>
        <translation>新测试依赖卡片的改动：没有这些改动时，%1 失败。</translation>
    </message>
    <message>
        <source>The next reset is after the stop time.</source>
        <translation>下一次重置晚于停止时间。</translation>
    </message>
    <message>
        <source>The next run does that.</source>
        <translation>下次运行时会处理。</translation>
    </message>
    <message>
        <source>The next run picks it up.</source>
        <translation>下一次运行会接着处理。</translation>
    </message>
    <message>
        <source>The orchestrator ranks the CLIs again before each dispatch.</source>
        <translation>每次派发前，调度器都会重新为各 CLI 排序。</translation>
    </message>
    <message>
        <source>The orchestrator spreads it over your CLIs by their usage; chat hands you each prompt.</source>
        <translation>orchestrator 按用量把工作分配给你的各个 CLI；chat 把每条提示词交给你。</translation>
    </message>
    <message>
        <source>The plan is over the limit of 256 KB.</source>
        <translation>计划超过了 256 KB 的上限。</translation>
    </message>
    <message>
        <source>The pre-commit hook could not be started: %1.</source>
        <translation>无法启动 pre-commit 钩子：%1。</translation>
    </message>
    <message>
        <source>The priority %1 is not known, so it is normal on %2.</source>
        <translation>无法识别优先级 %1，因此 %T2设为普通。</translation>
    </message>
    <message>
        <source>The priority is 0 (urgent) to 4 (lowest), not %1.</source>
        <translation>优先级应为 0（紧急）到 4（最低），而不是 %1。</translation>
    </message>
    <message>
        <source>The program, if it is not found by itself.</source>
        <translation>未能自动找到时，在此指定程序。</translation>
    </message>
    <message>
        <source>The project %1 has cards.</source>
        <translation>项目%1中还有卡片。</translation>
    </message>
    <message>
        <source>The project %1 has no state %2.</source>
        <translation>项目 %1 没有状态%2。</translation>
    </message>
    <message>
        <source>The project has no checks.</source>
        <translation>项目没有检查。</translation>
    </message>
    <message>
        <source>The project has no git remote to push the branch to.</source>
        <translation>项目没有可供推送分支的 git 远程仓库。</translation>
    </message>
    <message>
        <source>The project has no plan.</source>
        <translation>项目没有计划。</translation>
    </message>
    <message>
        <source>The project is not in a git repository, so its changes are not known.</source>
        <translation>项目不在 git 仓库中，因此不知道其改动。</translation>
    </message>
    <message>
        <source>The project is not in a git repository.</source>
        <translation>项目不在 git 仓库中。</translation>
    </message>
    <message>
        <source>The project&apos;s files suggest: %1.</source>
        <translation>根据项目文件，建议使用：%1。</translation>
    </message>
    <message>
        <source>The project&apos;s folder</source>
        <translation>项目文件夹</translation>
    </message>
    <message>
        <source>The prompt is in %1</source>
        <translation>提示词位于 %1</translation>
    </message>
    <message>
        <source>The receipt reads well</source>
        <translation>The receipt reads well</translation>
    </message>
    <message>
        <source>The release feed is not in a form that can be read.</source>
        <translation>发布源的格式无法读取。</translation>
    </message>
    <message>
        <source>The release is over the limit of 1 GB.</source>
        <translation>该版本超过了 1 GB 的上限。</translation>
    </message>
    <message>
        <source>The release server replied with error %L1.</source>
        <translation>发布服务器返回了错误 %L1。</translation>
    </message>
    <message>
        <source>The release server sent more than %L1 bytes.</source>
        <translation>发布服务器发送的内容超过了 %L1 字节。</translation>
    </message>
    <message>
        <source>The reply (%1) from %2 is not a kanban server&apos;s.</source>
        <translation>来自 %2 的回复（%1）不是看板服务器的回复。</translation>
    </message>
    <message>
        <source>The reply (%1) is not %2&apos;s.</source>
        <translation>该回复（%1）并非来自 %2。</translation>
    </message>
    <message>
        <source>The report was not valid</source>
        <translation>报告无效</translation>
    </message>
    <message>
        <source>The repository lacks something, or is damaged.</source>
        <translation>仓库缺少内容或已损坏。</translation>
    </message>
    <message>
        <source>The repository was made by a newer git than this one.</source>
        <translation>此仓库由更新版本的 git 创建。</translation>
    </message>
    <message>
        <source>The rest counts.</source>
        <translation>其余内容仍然有效。</translation>
    </message>
    <message>
        <source>The rest go into Activity; a cell that holds the separator needs quotes.</source>
        <translation>多出的内容会放入动态；含有分隔符的单元格需要加引号。</translation>
    </message>
    <message>
        <source>The scope is project or task, the status one of %1, the limit from 0.</source>
        <translation>范围应为 project 或 task，状态应为 %1 之一，上限从 0 起。</translation>
    </message>
    <message>
        <source>The server does not know this token, or it has expired or been revoked.</source>
        <translation>服务器不认识此令牌，或它已过期或被吊销。</translation>
    </message>
    <message>
        <source>The server has a project %1 already.</source>
        <translation>服务器上已有项目%1。</translation>
    </message>
    <message>
        <source>The server has no project %1.</source>
        <translation>服务器上没有项目%1。</translation>
    </message>
    <message>
        <source>The server no longer has its lease.</source>
        <translation>服务器上已没有它的租约。</translation>
    </message>
    <message>
        <source>The service could not be reached, or had a fault.</source>
        <translation>无法连接服务，或服务出现故障。</translation>
    </message>
    <message>
        <source>The setup command was not run, since you have not approved it: %1</source>
        <translation>你尚未批准初始化命令，因此没有运行：%1</translation>
    </message>
    <message>
        <source>The side of %1 was taken.</source>
        <translation>已采用 %1 一方的内容。</translation>
    </message>
    <message>
        <source>The stash has it again.</source>
        <translation>它已放回贮藏。</translation>
    </message>
    <message>
        <source>The submodule %1 has changes, so it was not brought to %2.</source>
        <translation>子模块 %1 有改动，因此未更新到 %2。</translation>
    </message>
    <message>
        <source>The sync was stopped.</source>
        <translation>同步已停止。</translation>
    </message>
    <message>
        <source>The task has just been changed.</source>
        <translation>该任务刚刚被更改。</translation>
    </message>
    <message>
        <source>The terminal could not be opened: %1.</source>
        <translation>无法打开终端：%1。</translation>
    </message>
    <message>
        <source>The text is over the limit of %L1 characters.</source>
        <translation>文本超过了 %1 个字符的上限。</translation>
    </message>
    <message>
        <source>The text that was split</source>
        <translation>The text that was split</translation>
    </message>
    <message>
        <source>The thinking level was refused</source>
        <translation>思考级别被拒绝</translation>
    </message>
    <message>
        <source>The timer&apos;s card is gone, so its time cannot be kept.</source>
        <translation>计时的卡片已不存在，无法保留其用时。</translation>
    </message>
    <message>
        <source>The token of %1 is not in %2.</source>
        <translation>%T2 中没有 %1 的令牌。</translation>
    </message>
    <message>
        <source>The token reaches no project %1.</source>
        <translation>该令牌无法访问项目%1。</translation>
    </message>
    <message>
        <source>The trial has been started on this computer before.</source>
        <translation>这台电脑上已经开始过试用。</translation>
    </message>
    <message>
        <source>The trial of Pro has %1 left.</source>
        <translation>Pro 试用还剩 %T1。</translation>
    </message>
    <message>
        <source>The trial of Pro has ended.</source>
        <translation>Pro 试用已结束。</translation>
    </message>
    <message>
        <source>The verdict came from a chat.</source>
        <translation>结论来自对话。</translation>
    </message>
    <message>
        <source>The verifier asks for a person: %1</source>
        <translation>验证者请求人工介入：%1</translation>
    </message>
    <message>
        <source>The verifier failed it: %1</source>
        <translation>验证者判定不通过：%1</translation>
    </message>
    <message>
        <source>The whole proof is needed.</source>
        <translation>需要完整的证实。</translation>
    </message>
    <message>
        <source>The work is finished, and waits for a person&apos;s review.</source>
        <translation>工作已完成，等待人工审查。</translation>
    </message>
    <message>
        <source>The workspace %1 cannot be read.</source>
        <translation>无法读取工作区%1。</translation>
    </message>
    <message>
        <source>The worktree is %1.</source>
        <translation>工作树位于 %1。</translation>
    </message>
    <message>
        <source>The worktree of %1 is in use by %2.</source>
        <translation>%1的工作树正被 %2 使用。</translation>
    </message>
    <message>
        <source>The worktree or branch of %1 has left its reviewed commit, %2, and differs in %3.</source>
        <translation>%1的工作树或分支已离开已审阅的提交 %2，差异在 %3。</translation>
    </message>
    <message>
        <source>The worktree&apos;s setup command failed.</source>
        <translation>工作树的初始化命令失败。</translation>
    </message>
    <message>
        <source>Their changes count.</source>
        <translation>它们的改动仍然有效。</translation>
    </message>
    <message>
        <source>Then rehearse again.</source>
        <translation>然后重新演练。</translation>
    </message>
    <message>
        <source>Then start the loop again.</source>
        <translation>然后重新启动循环。</translation>
    </message>
    <message>
        <source>Then try again.</source>
        <translation>然后重试。</translation>
    </message>
    <message>
        <source>There are more cells than headings on line %1.</source>
        <translation>第 %1 行的单元格比表头多。</translation>
    </message>
    <message>
        <source>There is a column %1 already.</source>
        <translation>已有名为%1的列。</translation>
    </message>
    <message>
        <source>There is no %1 to copy.</source>
        <translation>没有可复制的 %1。</translation>
    </message>
    <message>
        <source>There is no agent %1.</source>
        <translation>没有智能体 %1。</translation>
    </message>
    <message>
        <source>There is no board here: %1 is missing.</source>
        <translation>这里没有看板：缺少 %1。</translation>
    </message>
    <message>
        <source>There is no board in %1 or above it.</source>
        <translation>%1 及其上级目录中没有看板。</translation>
    </message>
    <message>
        <source>There is no card %1.</source>
        <translation>没有卡片 %1。</translation>
    </message>
    <message>
        <source>There is no column %1.</source>
        <translation>没有%1这一列。</translation>
    </message>
    <message>
        <source>There is no import to take back.</source>
        <translation>没有可撤销的导入。</translation>
    </message>
    <message>
        <source>There is no license key in your keyring.</source>
        <translation>你的密钥环中没有许可证密钥。</translation>
    </message>
    <message>
        <source>There is no operation %1.</source>
        <translation>没有操作%1。</translation>
    </message>
    <message>
        <source>There is no plan %1.</source>
        <translation>没有计划 %1。</translation>
    </message>
    <message>
        <source>There is no process %1.</source>
        <translation>进程 %1 不存在。</translation>
    </message>
    <message>
        <source>There is no text to split.</source>
        <translation>没有可拆分的文本。</translation>
    </message>
    <message>
        <source>There is no token %1.</source>
        <translation>没有令牌%1。</translation>
    </message>
    <message>
        <source>There is no token for %1.</source>
        <translation>没有 %1 的令牌。</translation>
    </message>
    <message>
        <source>There was no plan yet at that moment.</source>
        <translation>那时还没有计划。</translation>
    </message>
    <message>
        <source>These count as the card&apos;s work: %1.</source>
        <translation>以下内容算作卡片的工作：%1。</translation>
    </message>
    <message>
        <source>These need only its new names to be there: %1.</source>
        <translation>这些只要新增的名称存在就能通过：%1。</translation>
    </message>
    <message>
        <source>These wait for each other, so none can start: %1.</source>
        <translation>这些卡片互相等待，都无法开始：%1。</translation>
    </message>
    <message>
        <source>They are in the card&apos;s worktree.</source>
        <translation>它们在卡片的工作树中。</translation>
    </message>
    <message>
        <source>They are never committed.</source>
        <translation>它们永远不会被提交。</translation>
    </message>
    <message>
        <source>They come back when you switch to it.</source>
        <translation>切换到该分支即可恢复。</translation>
    </message>
    <message>
        <source>They come back with `git stash pop`.</source>
        <translation>运行 `git stash pop` 即可恢复。</translation>
    </message>
    <message>
        <source>They were brought back from the loop&apos;s copy.</source>
        <translation>已从循环的副本中恢复。</translation>
    </message>
    <message>
        <source>Thinking</source>
        <translation>思考级别</translation>
    </message>
    <message>
        <source>Thinking levels</source>
        <translation>思考级别</translation>
    </message>
    <message>
        <source>Thinking: %1, from %2</source>
        <translation>思考级别：%1，来自%T2</translation>
    </message>
    <message>
        <source>Thinking: %1, from %2%3</source>
        <translation>Thinking: %1, from %2%3</translation>
    </message>
    <message>
        <source>This board has %L1 cards; the limit is %L2.</source>
        <translation>此看板有 %1 张卡片，上限为 %2。</translation>
    </message>
    <message>
        <source>This board&apos;s files are on its server, so there is nothing to commit here.</source>
        <translation>此看板的文件在服务器上，这里没有可提交的内容。</translation>
    </message>
    <message>
        <source>This build cannot validate license keys: it was made without the seller&apos;s ids.</source>
        <translation>此版本无法验证许可证密钥：构建时没有包含销售方的 ID。</translation>
    </message>
    <message>
        <source>This client and the server are of different releases.</source>
        <translation>此客户端与服务器的版本不同。</translation>
    </message>
    <message>
        <source>This clone has no pre-commit hook.</source>
        <translation>此克隆没有 pre-commit 钩子。</translation>
    </message>
    <message>
        <source>This computer has no keyring, and secrets are kept nowhere else.</source>
        <translation>这台电脑没有密钥环，而机密信息不会保存在别处。</translation>
    </message>
    <message>
        <source>This is a partial clone, and git could not fetch what it lacks.</source>
        <translation>这是部分克隆，git 无法获取缺少的内容。</translation>
    </message>
    <message>
        <source>This is version %1.</source>
        <translation>当前版本为 %1。</translation>
    </message>
    <message>
        <source>This key is active on as many devices as it allows.</source>
        <translation>此密钥激活的设备数已达上限。</translation>
    </message>
    <message>
        <source>This license key has been revoked, as when its subscription is cancelled.</source>
        <translation>此许可证密钥已被吊销，例如订阅已取消。</translation>
    </message>
    <message>
        <source>This license key has expired.</source>
        <translation>此许可证密钥已过期。</translation>
    </message>
    <message>
        <source>This license key is for another product.</source>
        <translation>此许可证密钥属于其他产品。</translation>
    </message>
    <message>
        <source>This reverts commit %1.</source>
        <translation>This reverts commit %1.</translation>
    </message>
    <message>
        <source>This run is still going, or was cut off.</source>
        <translation>这次运行仍在进行，或已被中断。</translation>
    </message>
    <message>
        <source>This token has not been granted the project %1.</source>
        <translation>此令牌未获授权访问项目%1。</translation>
    </message>
    <message>
        <source>Title</source>
        <translation>标题</translation>
    </message>
    <message>
        <source>To get it, run `git stash apply %1` in its worktree.</source>
        <translation>要取回，请在其工作树中运行 `git stash apply %1`。</translation>
    </message>
    <message>
        <source>To get it: %1.</source>
        <translation>获取方式：%T1。</translation>
    </message>
    <message>
        <source>To land without them, undo them there, or land it anyway (--force).</source>
        <translation>若不想合入它们，请在那里撤销，或仍然合入（--force）。</translation>
    </message>
    <message>
        <source>To upgrade, quit Kanban Desktop and run this in a terminal:</source>
        <translation>如需升级，请退出 Kanban Desktop，并在终端中运行：</translation>
    </message>
    <message>
        <source>To upgrade, replace this copy of the source with a newer one.</source>
        <translation>如需升级，请用较新的源代码替换这份副本。</translation>
    </message>
    <message>
        <source>Todo</source>
        <translation>Todo</translation>
    </message>
    <message>
        <source>Transaction</source>
        <translation>Transaction</translation>
    </message>
    <message>
        <source>Triaging</source>
        <translation>正在分诊</translation>
    </message>
    <message>
        <source>Try again in a moment.</source>
        <translation>请稍后重试。</translation>
    </message>
    <message>
        <source>Try again when that has ended.</source>
        <translation>请在结束后重试。</translation>
    </message>
    <message>
        <source>Try again.</source>
        <translation>请重试。</translation>
    </message>
    <message>
        <source>Try it again; if that fails too, `kanban doctor` may say why.</source>
        <translation>请重试；若仍失败，`kanban doctor` 可能会说明原因。</translation>
    </message>
    <message>
        <source>Undo that on %1, or accept this card to land it on top.</source>
        <translation>请在 %1 上撤销该操作，或接受这张卡片以在其上合入。</translation>
    </message>
    <message>
        <source>Unknown column</source>
        <translation>未知的列</translation>
    </message>
    <message>
        <source>Unlock it, then try again.</source>
        <translation>请解锁后重试。</translation>
    </message>
    <message>
        <source>Unlock or mend your signing key (`user.signingKey`), or turn signing off, then try again.</source>
        <translation>请解锁或修复签名密钥（`user.signingKey`），或关闭签名，然后重试。</translation>
    </message>
    <message>
        <source>Unlock your signing key, or turn `commit.gpgSign` off, and try again.</source>
        <translation>请解锁签名密钥或关闭 `commit.gpgSign`，然后重试。</translation>
    </message>
    <message>
        <source>Unpack it and import %1.</source>
        <translation>请解压后导入 %1。</translation>
    </message>
    <message>
        <source>Unpack it and import one of those.</source>
        <translation>请解压后导入其中一个。</translation>
    </message>
    <message>
        <source>Until it passes, no card is proven.</source>
        <translation>在它通过之前，没有卡片能被证实。</translation>
    </message>
    <message>
        <source>Untitled</source>
        <translation>Untitled</translation>
    </message>
    <message>
        <source>Update git.</source>
        <translation>请更新 git。</translation>
    </message>
    <message>
        <source>Update the board</source>
        <translation>更新看板</translation>
    </message>
    <message>
        <source>Update the older one.</source>
        <translation>请更新较旧的一方。</translation>
    </message>
    <message>
        <source>Updated</source>
        <translation>更新时间</translation>
    </message>
    <message>
        <source>Verdict %1: %2</source>
        <translation>Verdict %1: %2</translation>
    </message>
    <message>
        <source>Verdict fail</source>
        <translation>结论为不通过</translation>
    </message>
    <message>
        <source>Verdict human</source>
        <translation>结论为需人工判断</translation>
    </message>
    <message>
        <source>Verdict pass</source>
        <translation>结论为通过</translation>
    </message>
    <message>
        <source>Verifier</source>
        <translation>验证者</translation>
    </message>
    <message>
        <source>Verify</source>
        <translation>Verify</translation>
    </message>
    <message>
        <source>Verify cards</source>
        <translation>验证卡片</translation>
    </message>
    <message>
        <source>Verifying</source>
        <translation>正在验证</translation>
    </message>
    <message>
        <source>Version %1</source>
        <translation>第 %1 版</translation>
    </message>
    <message>
        <source>Version %1 is available.</source>
        <translation>有新版本 %1。</translation>
    </message>
    <message>
        <source>Version %1 is downloaded, and its SHA-256 matches the release feed.</source>
        <translation>版本 %1 已下载，其 SHA-256 与发布源一致。</translation>
    </message>
    <message>
        <source>Version %1 is the latest.</source>
        <translation>%1 已是最新版本。</translation>
    </message>
    <message>
        <source>Wait for a reset</source>
        <translation>等待额度重置</translation>
    </message>
    <message>
        <source>Waiting for the card to have %1.</source>
        <translation>正在等待卡片出现%T1。</translation>
    </message>
    <message>
        <source>Waits for %1%2</source>
        <translation>等待 %1%2</translation>
    </message>
    <message>
        <source>Waits for %1.</source>
        <translation>等待%1。</translation>
    </message>
    <message>
        <source>Waits for an answer.</source>
        <translation>等待回答。</translation>
    </message>
    <message>
        <source>Waits for another card</source>
        <translation>等待其他卡片</translation>
    </message>
    <message>
        <source>Waits for its base</source>
        <translation>等待基准分支</translation>
    </message>
    <message>
        <source>Waits for its checks</source>
        <translation>等待检查</translation>
    </message>
    <message>
        <source>Waits for room in %1.</source>
        <translation>等待 %1 腾出空位。</translation>
    </message>
    <message>
        <source>Waits for room in Verify</source>
        <translation>等待验证列腾出空位</translation>
    </message>
    <message>
        <source>Waits for the loop</source>
        <translation>等待循环处理</translation>
    </message>
    <message>
        <source>Waits to land</source>
        <translation>等待合入</translation>
    </message>
    <message>
        <source>Waits to land.</source>
        <translation>等待合入。</translation>
    </message>
    <message>
        <source>Warning: %1</source>
        <translation>警告：%T1</translation>
    </message>
    <message>
        <source>Was another branch checked out?</source>
        <translation>是否检出了另一个分支？</translation>
    </message>
    <message>
        <source>Was it rebased or reset?</source>
        <translation>是否做过变基或重置？</translation>
    </message>
    <message>
        <source>Watch</source>
        <translation>监视</translation>
    </message>
    <message>
        <source>What applies: %1.</source>
        <translation>可用的操作：%1。</translation>
    </message>
    <message>
        <source>What commands call the project, if not by its folder&apos;s name.</source>
        <translation>命令中对项目的称呼，默认为文件夹名。</translation>
    </message>
    <message>
        <source>What failed is run on the base.</source>
        <translation>在基准上运行失败的部分。</translation>
    </message>
    <message>
        <source>What failed is tried again, alone.</source>
        <translation>单独重试失败的部分。</translation>
    </message>
    <message>
        <source>What it held is kept as commit %1, in %2.</source>
        <translation>其中的内容已保留为提交 %1，位于 %2。</translation>
    </message>
    <message>
        <source>What it lands on</source>
        <translation>合入目标</translation>
    </message>
    <message>
        <source>What the app has started cannot move a card to Done.</source>
        <translation>由应用启动的程序不能将卡片移到“已完成”。</translation>
    </message>
    <message>
        <source>What the proof need not show</source>
        <translation>证实时无需体现的内容</translation>
    </message>
    <message>
        <source>What was deleted from the board stays deleted, and can be restored: %1.</source>
        <translation>已从看板删除的卡片不会再次导入，但可以恢复：%1。</translation>
    </message>
    <message>
        <source>Whatever its command does.</source>
        <translation>取决于其命令。</translation>
    </message>
    <message>
        <source>Where new worktrees go, if not in your data folder.</source>
        <translation>新工作树的存放位置，默认在你的数据文件夹中。</translation>
    </message>
    <message>
        <source>While its agent ran, %1.</source>
        <translation>它的智能体运行期间，%T1。</translation>
    </message>
    <message>
        <source>Whoever takes it next goes on from there.</source>
        <translation>下一位接手者将从那里继续。</translation>
    </message>
    <message>
        <source>Windows</source>
        <translation>Windows</translation>
    </message>
    <message>
        <source>With %1</source>
        <translation>由 %T1 处理</translation>
    </message>
    <message>
        <source>With its pass and the app&apos;s checks, the card lands by itself.</source>
        <translation>验证和应用的检查都通过后，卡片自动合入。</translation>
    </message>
    <message>
        <source>With no allowance left, go on when one resets.</source>
        <translation>额度全部用尽时，等到有额度重置再继续。</translation>
    </message>
    <message>
        <source>With no allowance left, the run ends.</source>
        <translation>额度全部用尽时，运行结束。</translation>
    </message>
    <message>
        <source>With no allowance left, the run waits for a reset.</source>
        <translation>额度全部用尽时，运行会等待重置。</translation>
    </message>
    <message>
        <source>With none, it only copies the prompt.</source>
        <translation>留空则只复制提示词。</translation>
    </message>
    <message>
        <source>With none, one is looked for.</source>
        <translation>留空则自动查找。</translation>
    </message>
    <message>
        <source>With only the new tests on the base commit, the checks passed there too.</source>
        <translation>在基准提交上只加入新测试，检查同样通过。</translation>
    </message>
    <message>
        <source>With the files that were included</source>
        <translation>包含已纳入的文件</translation>
    </message>
    <message>
        <source>With this import the board would be over the limit of %L1 cards.</source>
        <translation>导入后看板将超过 %1 张卡片的上限。</translation>
    </message>
    <message>
        <source>Without git, nothing ties the checks to the code that they ran on.</source>
        <translation>没有 git，就无法把检查与被检查的代码对应起来。</translation>
    </message>
    <message>
        <source>Work discarded</source>
        <translation>工作已丢弃</translation>
    </message>
    <message>
        <source>Work left in a stash</source>
        <translation>留在贮藏中的工作</translation>
    </message>
    <message>
        <source>Work may be in git&apos;s %1.</source>
        <translation>工作可能保存在 git 的 %1 中。</translation>
    </message>
    <message>
        <source>Worktree repaired</source>
        <translation>工作树已修复</translation>
    </message>
    <message>
        <source>Worktrees cannot be kept in %1, inside the project.</source>
        <translation>工作树不能放在项目内部的 %1 中。</translation>
    </message>
    <message>
        <source>Write the command that runs the project&apos;s tests as a check, or have an agent propose one.</source>
        <translation>请把运行项目测试的命令写成检查，或让智能体提议一个。</translation>
    </message>
    <message>
        <source>Written by the app: the agent left no handoff</source>
        <translation>由应用代写：智能体没有留下交接</translation>
    </message>
    <message>
        <source>You</source>
        <translation>你</translation>
    </message>
    <message>
        <source>You are in no project %1.</source>
        <translation>你不在项目%1中。</translation>
    </message>
    <message>
        <source>You are using the free edition.</source>
        <translation>你正在使用免费版。</translation>
    </message>
    <message>
        <source>You do not hold %1.</source>
        <translation>你没有持有%1。</translation>
    </message>
    <message>
        <source>You have %1.</source>
        <translation>当前版本为 %1。</translation>
    </message>
    <message>
        <source>You have no session.</source>
        <translation>你没有会话。</translation>
    </message>
    <message>
        <source>You have not approved these commands, so no check ran</source>
        <translation>你尚未批准这些命令，因此没有运行检查</translation>
    </message>
    <message>
        <source>Your `git %1`%2 is in progress in %3.</source>
        <translation>你的 `git %1`%2 正在 %3 中进行。</translation>
    </message>
    <message>
        <source>Your checkout could not be watched for changes by the agent.</source>
        <translation>无法监视智能体对你的检出目录所做的改动。</translation>
    </message>
    <message>
        <source>Your checkout lacks them too.</source>
        <translation>你的检出目录中也没有它们。</translation>
    </message>
    <message>
        <source>Your clone of the submodule %1 lacks the commit %2.</source>
        <translation>你的子模块 %1 的克隆中缺少提交 %2。</translation>
    </message>
    <message>
        <source>Your keyring is locked.</source>
        <translation>你的密钥环已锁定。</translation>
    </message>
    <message>
        <source>Your uncommitted work is in the way: %1.</source>
        <translation>你未提交的工作造成了妨碍：%1。</translation>
    </message>
    <message>
        <source>`%1` does not apply to %2, whose status is %3.</source>
        <translation>`%1` 不适用于%2，其状态为 %3。</translation>
    </message>
    <message>
        <source>`%1` is %2, but %3</source>
        <translation>`%1` 为 %2，但 %3</translation>
    </message>
    <message>
        <source>`%1` of %2 must be null or a whole number from 0</source>
        <translation>%2 的 `%1` 必须是 null 或不小于 0 的整数</translation>
    </message>
    <message>
        <source>`%1`: there is no agent “%2”.</source>
        <translation>`%1`：没有名为“%2”的智能体。</translation>
    </message>
    <message>
        <source>`columns` must list at least one column</source>
        <translation>`columns` 必须至少列出一列</translation>
    </message>
    <message>
        <source>`git diff %1 %2` shows them.</source>
        <translation>可用 `git diff %1 %2` 查看。</translation>
    </message>
    <message>
        <source>`git fsck` says what.</source>
        <translation>`git fsck` 会指出具体问题。</translation>
    </message>
    <message>
        <source>`git worktree repair` in the main checkout may mend that.</source>
        <translation>在主检出目录中运行 `git worktree repair` 或可修复。</translation>
    </message>
    <message>
        <source>`kanban commit` commits them, and nothing else.</source>
        <translation>`kanban commit` 只会提交这些改动。</translation>
    </message>
    <message>
        <source>`kanban plan list --all` lists them.</source>
        <translation>`kanban plan list --all` 会列出它们。</translation>
    </message>
    <message>
        <source>`kanban setup` can make the pre-commit hook a check.</source>
        <translation>`kanban setup` 可将 pre-commit 钩子设为一项检查。</translation>
    </message>
    <message>
        <source>`kanban setup` proposes some.</source>
        <translation>`kanban setup` 可以提议检查。</translation>
    </message>
    <message>
        <source>`kanban task include %1 PATH`</source>
        <translation>`kanban task include %1 PATH`</translation>
    </message>
    <message>
        <source>`loop.verifier` is %1, and there is no such agent.</source>
        <translation>`loop.verifier` 为%1，但没有这个智能体。</translation>
    </message>
    <message>
        <source>`pip install %1` in the environment %2</source>
        <translation>环境 %2 中的 `pip install %1`</translation>
    </message>
    <message>
        <source>`python3 -m venv .venv`, then `.venv/%1/pip install %2`</source>
        <translation>`python3 -m venv .venv`，然后 `.venv/%1/pip install %2`</translation>
    </message>
    <message>
        <source>`role` of %1 must be one of %2</source>
        <translation>%1 的 `role` 必须是 %2 之一</translation>
    </message>
    <message>
        <source>`worktrees.copy` has %1, which is no pattern: %2.</source>
        <translation>`worktrees.copy` 中的 %1 不是有效的模式：%2。</translation>
    </message>
    <message>
        <source>a STATUS line in Activity</source>
        <translation>动态中的 STATUS 行</translation>
    </message>
    <message>
        <source>a VERIFY line in Activity</source>
        <translation>动态中的 VERIFY 行</translation>
    </message>
    <message>
        <source>a column that is gone</source>
        <translation>已不存在的列</translation>
    </message>
    <message>
        <source>a copied file</source>
        <translation>复制的文件</translation>
    </message>
    <message>
        <source>a copy of git&apos;s index</source>
        <translation>git 索引的副本</translation>
    </message>
    <message>
        <source>a description and criteria</source>
        <translation>描述和标准</translation>
    </message>
    <message>
        <source>a folder&apos;s full path</source>
        <translation>文件夹的完整路径</translation>
    </message>
    <message>
        <source>a list of a program and its arguments</source>
        <translation>由程序及其参数组成的列表</translation>
    </message>
    <message>
        <source>a list of agents&apos; names</source>
        <translation>智能体名称的列表</translation>
    </message>
    <message>
        <source>a list of paths inside the project</source>
        <translation>项目内路径的列表</translation>
    </message>
    <message>
        <source>a list, each entry %1</source>
        <translation>列表，每一项为%T1</translation>
    </message>
    <message>
        <source>a lock</source>
        <translation>锁</translation>
    </message>
    <message>
        <source>a name with no spaces that starts with a letter or digit</source>
        <translation>以字母或数字开头且不含空格的名称</translation>
    </message>
    <message>
        <source>a number above 0</source>
        <translation>大于 0 的数</translation>
    </message>
    <message>
        <source>a number from 0</source>
        <translation>不小于 0 的数</translation>
    </message>
    <message>
        <source>a person</source>
        <translation>人工</translation>
    </message>
    <message>
        <source>a submodule&apos;s commits</source>
        <translation>子模块的提交</translation>
    </message>
    <message>
        <source>a trial merge</source>
        <translation>试合并</translation>
    </message>
    <message>
        <source>a whole number from 0</source>
        <translation>不小于 0 的整数</translation>
    </message>
    <message>
        <source>a whole number from 1</source>
        <translation>不小于 1 的整数</translation>
    </message>
    <message>
        <source>acceptance criteria</source>
        <translation>验收标准</translation>
    </message>
    <message>
        <source>accepted it</source>
        <translation>接受了它</translation>
    </message>
    <message>
        <source>activation limit</source>
        <translation>activation limit</translation>
    </message>
    <message>
        <source>added %1</source>
        <translation>添加了 %T1</translation>
    </message>
    <message>
        <source>added a note</source>
        <translation>添加了备注</translation>
    </message>
    <message>
        <source>added to Activity</source>
        <translation>添加了动态</translation>
    </message>
    <message>
        <source>an agent&apos;s name</source>
        <translation>智能体的名称</translation>
    </message>
    <message>
        <source>an assignee</source>
        <translation>负责人</translation>
    </message>
    <message>
        <source>and %L1 more</source>
        <translation>另有 %1 项</translation>
    </message>
    <message>
        <source>answered</source>
        <translation>作了回答</translation>
    </message>
    <message>
        <source>archive/*.md merge=union</source>
        <translation>archive/*.md merge=union</translation>
    </message>
    <message>
        <source>asked for a review</source>
        <translation>请求了审阅</translation>
    </message>
    <message>
        <source>asked for changes</source>
        <translation>要求修改</translation>
    </message>
    <message>
        <source>asked the agent for a test that shows the change</source>
        <translation>要求智能体补一个体现该改动的测试</translation>
    </message>
    <message>
        <source>asked the agent to correct its report</source>
        <translation>要求智能体更正报告</translation>
    </message>
    <message>
        <source>assigned it to %1</source>
        <translation>把它指派给了 %1</translation>
    </message>
    <message>
        <source>assigned it to a person</source>
        <translation>把它指派给了人</translation>
    </message>
    <message>
        <source>base = getattr(sys, &quot;_base_executable&quot;, sys.executable)</source>
        <translation>base = getattr(sys, &quot;_base_executable&quot;, sys.executable)</translation>
    </message>
    <message>
        <source>base branch</source>
        <translation>基准分支</translation>
    </message>
    <message>
        <source>blocked</source>
        <translation>受阻</translation>
    </message>
    <message>
        <source>board</source>
        <translation>看板</translation>
    </message>
    <message>
        <source>budget</source>
        <translation>已达预算</translation>
    </message>
    <message>
        <source>build %1</source>
        <translation>build %1</translation>
    </message>
    <message>
        <source>cancelled</source>
        <translation>已取消</translation>
    </message>
    <message>
        <source>cancelled it</source>
        <translation>取消了它</translation>
    </message>
    <message>
        <source>changed its ticket</source>
        <translation>更改了其工单</translation>
    </message>
    <message>
        <source>changed the %1</source>
        <translation>修改了%T1</translation>
    </message>
    <message>
        <source>changed the acceptance criteria</source>
        <translation>修改了验收标准</translation>
    </message>
    <message>
        <source>changed the description</source>
        <translation>修改了描述</translation>
    </message>
    <message>
        <source>changed the same field of its ticket, and that value won</source>
        <translation>更改了其工单的同一字段，并以该值为准</translation>
    </message>
    <message>
        <source>checks</source>
        <translation>检查</translation>
    </message>
    <message>
        <source>checks&apos; result</source>
        <translation>检查结果</translation>
    </message>
    <message>
        <source>chose which version of the plan is in force</source>
        <translation>选定了生效的计划版本</translation>
    </message>
    <message>
        <source>claimed by the agent</source>
        <translation>由智能体声称</translation>
    </message>
    <message>
        <source>claimed it</source>
        <translation>认领了它</translation>
    </message>
    <message>
        <source>commit %1 of %2</source>
        <translation>%2 的提交 %1</translation>
    </message>
    <message>
        <source>could not push its branch</source>
        <translation>未能推送其分支</translation>
    </message>
    <message>
        <source>created the card</source>
        <translation>创建了卡片</translation>
    </message>
    <message>
        <source>definition</source>
        <translation>定义</translation>
    </message>
    <message>
        <source>delete %1</source>
        <translation>delete %1</translation>
    </message>
    <message>
        <source>deleted %1, which was at %2</source>
        <translation>删除了原先位于 %2 的 %1</translation>
    </message>
    <message>
        <source>deleted the card</source>
        <translation>删除了卡片</translation>
    </message>
    <message>
        <source>dependencies</source>
        <translation>依赖</translation>
    </message>
    <message>
        <source>description</source>
        <translation>描述</translation>
    </message>
    <message>
        <source>did not finish</source>
        <translation>没有完成</translation>
    </message>
    <message>
        <source>did not finish %1</source>
        <translation>没有完成%T1</translation>
    </message>
    <message>
        <source>did not land it</source>
        <translation>未能合入它</translation>
    </message>
    <message>
        <source>discarded its work</source>
        <translation>丢弃了它的工作</translation>
    </message>
    <message>
        <source>dismissed its warning</source>
        <translation>忽略了它的警告</translation>
    </message>
    <message>
        <source>display notification &quot;%1&quot; with title &quot;Kanban Desktop&quot;</source>
        <translation>display notification &quot;%1&quot; with title &quot;Kanban Desktop&quot;</translation>
    </message>
    <message>
        <source>does not support activations</source>
        <translation>does not support activations</translation>
    </message>
    <message>
        <source>edit files and run commands</source>
        <translation>编辑文件并运行命令</translation>
    </message>
    <message>
        <source>estimate</source>
        <translation>预估</translation>
    </message>
    <message>
        <source>every column needs an `id` and a `title`</source>
        <translation>每一列都需要 `id` 和 `title`</translation>
    </message>
    <message>
        <source>excludesFile = &quot;%1&quot;</source>
        <translation>excludesFile = &quot;%1&quot;</translation>
    </message>
    <message>
        <source>exec %1</source>
        <translation>exec %1</translation>
    </message>
    <message>
        <source>exit code %1</source>
        <translation>退出码 %1</translation>
    </message>
    <message>
        <source>exited with code %L1</source>
        <translation>已退出，退出码为 %1</translation>
    </message>
    <message>
        <source>export PATH=%1</source>
        <translation>export PATH=%1</translation>
    </message>
    <message>
        <source>extensions %1</source>
        <translation>extensions %1</translation>
    </message>
    <message>
        <source>finished</source>
        <translation>已完成</translation>
    </message>
    <message>
        <source>finished it</source>
        <translation>完成了它</translation>
    </message>
    <message>
        <source>finished the card</source>
        <translation>完成了卡片</translation>
    </message>
    <message>
        <source>finished the implementation</source>
        <translation>完成了实现</translation>
    </message>
    <message>
        <source>for a person</source>
        <translation>需人工判断</translation>
    </message>
    <message>
        <source>forced it to Done, without checks or a review</source>
        <translation>未经检查或审阅就强制完成了它</translation>
    </message>
    <message>
        <source>forced the card to Done</source>
        <translation>强制完成了卡片</translation>
    </message>
    <message>
        <source>found a conflict with the base branch</source>
        <translation>发现与基准分支有冲突</translation>
    </message>
    <message>
        <source>found that another open card changes the same files</source>
        <translation>发现另一张未完成的卡片改动了相同的文件</translation>
    </message>
    <message>
        <source>found that its holder was lost</source>
        <translation>发现其持有者已失联</translation>
    </message>
    <message>
        <source>found that the base branch no longer has its work</source>
        <translation>发现基础分支上已没有它的工作</translation>
    </message>
    <message>
        <source>found that the checks&apos; result is stale</source>
        <translation>发现检查结果已过时</translation>
    </message>
    <message>
        <source>found that the run had been cut off</source>
        <translation>发现运行曾被中断</translation>
    </message>
    <message>
        <source>gave the agent the new notes</source>
        <translation>把新备注交给了智能体</translation>
    </message>
    <message>
        <source>gave the verdict “%1”</source>
        <translation>给出了结论“%1”</translation>
    </message>
    <message>
        <source>gh could not list the issues: %1</source>
        <translation>gh 无法列出议题：%1</translation>
    </message>
    <message>
        <source>gh could not run: %1.</source>
        <translation>gh 无法运行：%1。</translation>
    </message>
    <message>
        <source>gh printed something other than a list of issues.</source>
        <translation>gh 输出的不是议题列表。</translation>
    </message>
    <message>
        <source>gh took over 30 minutes.</source>
        <translation>gh 用时超过了 30 分钟。</translation>
    </message>
    <message>
        <source>git cannot read the repository in %1.</source>
        <translation>git 无法读取 %1 中的仓库。</translation>
    </message>
    <message>
        <source>git could not run in %1: %2.</source>
        <translation>git 无法在 %1 中运行：%2。</translation>
    </message>
    <message>
        <source>git grep</source>
        <translation>git grep</translation>
    </message>
    <message>
        <source>git&apos;s attributes</source>
        <translation>git 的属性</translation>
    </message>
    <message>
        <source>give a name</source>
        <translation>请给出名称</translation>
    </message>
    <message>
        <source>given benefit</source>
        <translation>given benefit</translation>
    </message>
    <message>
        <source>had this card on the board already</source>
        <translation>早已把此卡片放在看板上</translation>
    </message>
    <message>
        <source>hand over</source>
        <translation>移交</translation>
    </message>
    <message>
        <source>hand over in</source>
        <translation>移交于</translation>
    </message>
    <message>
        <source>hand over in %1</source>
        <translation>在 %1 移交</translation>
    </message>
    <message>
        <source>has expired</source>
        <translation>has expired</translation>
    </message>
    <message>
        <source>held it for a person</source>
        <translation>将其留给人工处理</translation>
    </message>
    <message>
        <source>held lines</source>
        <translation>受测试约束的行</translation>
    </message>
    <message>
        <source>high</source>
        <translation>高</translation>
    </message>
    <message>
        <source>implementation</source>
        <translation>实现</translation>
    </message>
    <message>
        <source>import json, site, sysconfig</source>
        <translation>import json, site, sysconfig</translation>
    </message>
    <message>
        <source>import os, sys; sys.path[:0] = filter(None, [os.environ.get(&quot;KANBAN_REPORTER_PATH&quot;)])</source>
        <translation>import os, sys; sys.path[:0] = filter(None, [os.environ.get(&quot;KANBAN_REPORTER_PATH&quot;)])</translation>
    </message>
    <message>
        <source>import sys</source>
        <translation>import sys</translation>
    </message>
    <message>
        <source>in %1/</source>
        <translation>位于 %1/</translation>
    </message>
    <message>
        <source>in the middle of a %1</source>
        <translation>正在进行 %1</translation>
    </message>
    <message>
        <source>in the project&apos;s folder</source>
        <translation>在项目文件夹中</translation>
    </message>
    <message>
        <source>it asks for a minute&apos;s pause</source>
        <translation>它要求暂停一分钟</translation>
    </message>
    <message>
        <source>it does not start with a `---` line</source>
        <translation>它不是以 `---` 行开头</translation>
    </message>
    <message>
        <source>it gave no reason.</source>
        <translation>它没有给出原因。</translation>
    </message>
    <message>
        <source>it has an unresolved merge conflict</source>
        <translation>它有未解决的合并冲突</translation>
    </message>
    <message>
        <source>it has an unresolved merge conflict, since both sides changed the columns.</source>
        <translation>双方都修改了列，存在未解决的合并冲突。</translation>
    </message>
    <message>
        <source>it is a link or a folder, not a plain file</source>
        <translation>它是链接或文件夹，而不是普通文件</translation>
    </message>
    <message>
        <source>it is empty</source>
        <translation>它是空的</translation>
    </message>
    <message>
        <source>it is not UTF-8 text; save it again as UTF-8</source>
        <translation>它不是 UTF-8 文本，请以 UTF-8 重新保存</translation>
    </message>
    <message>
        <source>it is not a plain file of up to 2 MB</source>
        <translation>它不是 2 MB 以内的普通文件</translation>
    </message>
    <message>
        <source>it is over the limit of 2 MB</source>
        <translation>它超过了 2 MB 的上限</translation>
    </message>
    <message>
        <source>it is signed out or cannot start</source>
        <translation>它未登录或无法启动</translation>
    </message>
    <message>
        <source>it replied with error %1</source>
        <translation>它返回了错误 %1</translation>
    </message>
    <message>
        <source>it should be an object.</source>
        <translation>它应当是一个对象。</translation>
    </message>
    <message>
        <source>it took too long to answer</source>
        <translation>响应超时</translation>
    </message>
    <message>
        <source>it was still running after %L1 seconds</source>
        <translation>%1 秒后它仍在运行</translation>
    </message>
    <message>
        <source>it would not read back the same</source>
        <translation>写入后无法原样读回</translation>
    </message>
    <message>
        <source>its `version` must be 2</source>
        <translation>其 `version` 必须为 2</translation>
    </message>
    <message>
        <source>its allowance is spent</source>
        <translation>其额度已用尽</translation>
    </message>
    <message>
        <source>its certificate is not trusted</source>
        <translation>其证书不受信任</translation>
    </message>
    <message>
        <source>its command holds a NUL character</source>
        <translation>其命令中含有 NUL 字符</translation>
    </message>
    <message>
        <source>its default model</source>
        <translation>其默认模型</translation>
    </message>
    <message>
        <source>its file is %1</source>
        <translation>其文件为 %1</translation>
    </message>
    <message>
        <source>its header has no `title`</source>
        <translation>其头部没有 `title`</translation>
    </message>
    <message>
        <source>its header has no closing `---` line</source>
        <translation>其头部缺少结尾的 `---` 行</translation>
    </message>
    <message>
        <source>its header is over the limit of 64 KB</source>
        <translation>其头部超过了 64 KB 的上限</translation>
    </message>
    <message>
        <source>its id %1 is not up to 80 letters, digits, `-`, `_` or `.`</source>
        <translation>其 ID %1 不符合要求：最多 80 个字母、数字、`-`、`_` 或 `.`</translation>
    </message>
    <message>
        <source>its lines end in CR alone; save it again with LF or CRLF</source>
        <translation>其各行仅以 CR 结尾，请用 LF 或 CRLF 重新保存</translation>
    </message>
    <message>
        <source>its name was not found</source>
        <translation>找不到该主机名</translation>
    </message>
    <message>
        <source>its reply (%1) is not Polar&apos;s</source>
        <translation>其回复（%1）并非来自 Polar</translation>
    </message>
    <message>
        <source>its reply (200) is not Polar&apos;s</source>
        <translation>其回复（200）并非来自 Polar</translation>
    </message>
    <message>
        <source>journal/*.jsonl merge=union</source>
        <translation>journal/*.jsonl merge=union</translation>
    </message>
    <message>
        <source>judged by the verifier</source>
        <translation>由验证者判定</translation>
    </message>
    <message>
        <source>landed it</source>
        <translation>合入了它</translation>
    </message>
    <message>
        <source>landing</source>
        <translation>合入</translation>
    </message>
    <message>
        <source>left out in the settings</source>
        <translation>已在设置中排除</translation>
    </message>
    <message>
        <source>left the work at commit %1</source>
        <translation>把工作保存在提交 %1</translation>
    </message>
    <message>
        <source>lifted the block</source>
        <translation>解除了阻塞</translation>
    </message>
    <message>
        <source>list = %1</source>
        <translation>list = %1</translation>
    </message>
    <message>
        <source>low</source>
        <translation>低</translation>
    </message>
    <message>
        <source>lowest</source>
        <translation>最低</translation>
    </message>
    <message>
        <source>made a branch for it</source>
        <translation>为它创建了分支</translation>
    </message>
    <message>
        <source>made a ticket for it</source>
        <translation>为它创建了工单</translation>
    </message>
    <message>
        <source>made it wait for %1</source>
        <translation>让它等待 %1</translation>
    </message>
    <message>
        <source>made its worktree again</source>
        <translation>重建了它的工作树</translation>
    </message>
    <message>
        <source>marked it %1</source>
        <translation>把它标记为%T1</translation>
    </message>
    <message>
        <source>members %1</source>
        <translation>members %1</translation>
    </message>
    <message>
        <source>merged the base branch into its work</source>
        <translation>把基准分支合并到了它的工作中</translation>
    </message>
    <message>
        <source>merged two versions of the card</source>
        <translation>合并了卡片的两个版本</translation>
    </message>
    <message>
        <source>move to</source>
        <translation>移到</translation>
    </message>
    <message>
        <source>move to %1</source>
        <translation>移到 %1</translation>
    </message>
    <message>
        <source>moved %1 from %2 to %3</source>
        <translation>将 %1 从 %2 移到了 %3</translation>
    </message>
    <message>
        <source>moved it from %1 to %2</source>
        <translation>把它从 %1 移到了 %2</translation>
    </message>
    <message>
        <source>moved its older events to a snapshot</source>
        <translation>把它较早的事件移入了快照</translation>
    </message>
    <message>
        <source>moved older Activity to the archive</source>
        <translation>把较早的动态移入了存档</translation>
    </message>
    <message>
        <source>needs an answer</source>
        <translation>需要回答</translation>
    </message>
    <message>
        <source>no connection could be made</source>
        <translation>无法建立连接</translation>
    </message>
    <message>
        <source>no encrypted connection could be made</source>
        <translation>无法建立加密连接</translation>
    </message>
    <message>
        <source>no folder</source>
        <translation>无文件夹</translation>
    </message>
    <message>
        <source>no longer active</source>
        <translation>no longer active</translation>
    </message>
    <message>
        <source>no longer lists its ticket</source>
        <translation>不再列出其工单</translation>
    </message>
    <message>
        <source>no model is set for it</source>
        <translation>没有为它设置模型</translation>
    </message>
    <message>
        <source>node %1</source>
        <translation>node %1</translation>
    </message>
    <message>
        <source>normal</source>
        <translation>普通</translation>
    </message>
    <message>
        <source>not found</source>
        <translation>未找到</translation>
    </message>
    <message>
        <source>noticed something that you should know</source>
        <translation>发现了你应当知道的情况</translation>
    </message>
    <message>
        <source>npm install -g @anthropic-ai/claude-code</source>
        <translation>npm install -g @anthropic-ai/claude-code</translation>
    </message>
    <message>
        <source>npm install -g @github/copilot</source>
        <translation>npm install -g @github/copilot</translation>
    </message>
    <message>
        <source>npm install -g @openai/codex</source>
        <translation>npm install -g @openai/codex</translation>
    </message>
    <message>
        <source>on %1</source>
        <translation>在 %1 上</translation>
    </message>
    <message>
        <source>on %1 at %2</source>
        <translation>在 %1 的 %2 上</translation>
    </message>
    <message>
        <source>on the branch %1</source>
        <translation>位于分支 %1</translation>
    </message>
    <message>
        <source>on the commit %1</source>
        <translation>位于提交 %1</translation>
    </message>
    <message>
        <source>one of %1</source>
        <translation>以下之一：%1</translation>
    </message>
    <message>
        <source>opened a pull request</source>
        <translation>创建了拉取请求</translation>
    </message>
    <message>
        <source>own = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []</source>
        <translation>own = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []</translation>
    </message>
    <message>
        <source>pasted text</source>
        <translation>pasted text</translation>
    </message>
    <message>
        <source>paused</source>
        <translation>已暂停</translation>
    </message>
    <message>
        <source>poetry install</source>
        <translation>poetry install</translation>
    </message>
    <message>
        <source>preferred model</source>
        <translation>首选模型</translation>
    </message>
    <message>
        <source>print(json.dumps([sys.prefix, base, &quot;%d.%d.%d&quot; % sys.version_info[:3], own + site.getsitepackages()]))</source>
        <translation>print(json.dumps([sys.prefix, base, &quot;%d.%d.%d&quot; % sys.version_info[:3], own + site.getsitepackages()]))</translation>
    </message>
    <message>
        <source>proven by its check</source>
        <translation>由其检查证实</translation>
    </message>
    <message>
        <source>proven by tests</source>
        <translation>由测试证实</translation>
    </message>
    <message>
        <source>put its progress at %1%</source>
        <translation>把进度设为 %1%</translation>
    </message>
    <message>
        <source>python %1</source>
        <translation>python %1</translation>
    </message>
    <message>
        <source>ran out of usage during</source>
        <translation>ran out of usage during</translation>
    </message>
    <message>
        <source>ran out of usage during %1</source>
        <translation>在%T1期间用尽了额度</translation>
    </message>
    <message>
        <source>ran the agent again without the thinking level</source>
        <translation>去掉思考级别后重新运行了智能体</translation>
    </message>
    <message>
        <source>ran the checks</source>
        <translation>运行了检查</translation>
    </message>
    <message>
        <source>reached its dispatch budget</source>
        <translation>达到了派发预算</translation>
    </message>
    <message>
        <source>read and run commands</source>
        <translation>读取并运行命令</translation>
    </message>
    <message>
        <source>read the handoff</source>
        <translation>阅读了交接</translation>
    </message>
    <message>
        <source>rebuilt %1</source>
        <translation>rebuilt %1</translation>
    </message>
    <message>
        <source>rebuilt it from the journal</source>
        <translation>根据日志重建了它</translation>
    </message>
    <message>
        <source>redid a change:</source>
        <translation>重做了一项改动：</translation>
    </message>
    <message>
        <source>redid a change: </source>
        <translation>重做了一项改动：</translation>
    </message>
    <message>
        <source>released it</source>
        <translation>释放了它</translation>
    </message>
    <message>
        <source>removed %1</source>
        <translation>移除了 %T1</translation>
    </message>
    <message>
        <source>removed its dependencies</source>
        <translation>移除了它的依赖</translation>
    </message>
    <message>
        <source>removed the labels</source>
        <translation>移除了标签</translation>
    </message>
    <message>
        <source>renamed it to %1</source>
        <translation>把它重命名为%1</translation>
    </message>
    <message>
        <source>reopened it</source>
        <translation>重新打开了它</translation>
    </message>
    <message>
        <source>reordered it</source>
        <translation>调整了它的顺序</translation>
    </message>
    <message>
        <source>replied on its ticket</source>
        <translation>在其工单上作了回复</translation>
    </message>
    <message>
        <source>report: it is over the limit of %L1 characters</source>
        <translation>report: it is over the limit of %L1 characters</translation>
    </message>
    <message>
        <source>report: there was no final message</source>
        <translation>report: there was no final message</translation>
    </message>
    <message>
        <source>reported progress</source>
        <translation>报告了进度</translation>
    </message>
    <message>
        <source>reset to %1, which is not the card&apos;s commit</source>
        <translation>被重置到 %1（并非卡片的提交）</translation>
    </message>
    <message>
        <source>restored the card</source>
        <translation>恢复了卡片</translation>
    </message>
    <message>
        <source>reverted its landing</source>
        <translation>还原了它的合入</translation>
    </message>
    <message>
        <source>rewound its work to commit %1</source>
        <translation>把它的工作回退到提交 %1</translation>
    </message>
    <message>
        <source>said what its proof need not show</source>
        <translation>说明了证实时无需体现的内容</translation>
    </message>
    <message>
        <source>saved a version of the plan</source>
        <translation>保存了一版计划</translation>
    </message>
    <message>
        <source>saw changes outside its worktree</source>
        <translation>发现其工作树之外有改动</translation>
    </message>
    <message>
        <source>sent a failed check back to the agent</source>
        <translation>把失败的检查退回给智能体</translation>
    </message>
    <message>
        <source>sent it back</source>
        <translation>退回了它</translation>
    </message>
    <message>
        <source>sent it back to the agent that implemented it</source>
        <translation>把它退回给实现它的智能体</translation>
    </message>
    <message>
        <source>set the labels to %1</source>
        <translation>把标签设为 %1</translation>
    </message>
    <message>
        <source>set the priority to P%1</source>
        <translation>把优先级设为 P%1</translation>
    </message>
    <message>
        <source>some work</source>
        <translation>一些工作</translation>
    </message>
    <message>
        <source>someone in Plane</source>
        <translation>Plane 中的某人</translation>
    </message>
    <message>
        <source>source of %1</source>
        <translation>source of %1</translation>
    </message>
    <message>
        <source>spread the card&apos;s preferred model over each CLI</source>
        <translation>把卡片的首选模型分配到了各个 CLI</translation>
    </message>
    <message>
        <source>started %1</source>
        <translation>开始了%T1</translation>
    </message>
    <message>
        <source>started %1 again, with a stronger model</source>
        <translation>换用更强的模型重新开始%T1</translation>
    </message>
    <message>
        <source>states %1</source>
        <translation>states %1</translation>
    </message>
    <message>
        <source>submodule %1</source>
        <translation>submodule %1</translation>
    </message>
    <message>
        <source>sys.path[:] = [one for one in sys.path if one]</source>
        <translation>sys.path[:] = [one for one in sys.path if one]</translation>
    </message>
    <message>
        <source>that is mended</source>
        <translation>问题解决</translation>
    </message>
    <message>
        <source>the agent&apos;s default</source>
        <translation>智能体默认值</translation>
    </message>
    <message>
        <source>the base</source>
        <translation>基准</translation>
    </message>
    <message>
        <source>the board</source>
        <translation>看板</translation>
    </message>
    <message>
        <source>the card</source>
        <translation>卡片</translation>
    </message>
    <message>
        <source>the card has %1 criteria, numbered from 1</source>
        <translation>卡片有 %1 条标准，从 1 开始编号</translation>
    </message>
    <message>
        <source>the card is back</source>
        <translation>卡片恢复</translation>
    </message>
    <message>
        <source>the card&apos;s lock</source>
        <translation>卡片的锁</translation>
    </message>
    <message>
        <source>the change</source>
        <translation>改动</translation>
    </message>
    <message>
        <source>the checkout&apos;s files</source>
        <translation>工作目录中的文件</translation>
    </message>
    <message>
        <source>the connection</source>
        <translation>连接</translation>
    </message>
    <message>
        <source>the connection was lost</source>
        <translation>连接已断开</translation>
    </message>
    <message>
        <source>the deletion</source>
        <translation>删除操作</translation>
    </message>
    <message>
        <source>the demo</source>
        <translation>演示</translation>
    </message>
    <message>
        <source>the download</source>
        <translation>下载的文件</translation>
    </message>
    <message>
        <source>the files that git does not keep</source>
        <translation>git 不保留的文件</translation>
    </message>
    <message>
        <source>the fix</source>
        <translation>修复</translation>
    </message>
    <message>
        <source>the header line %1 is not `key: value`</source>
        <translation>头部的 %1 这一行不是 `key: value` 格式</translation>
    </message>
    <message>
        <source>the kept dependencies</source>
        <translation>保留的依赖</translation>
    </message>
    <message>
        <source>the ladder</source>
        <translation>升级阶梯</translation>
    </message>
    <message>
        <source>the landing lock</source>
        <translation>合入锁</translation>
    </message>
    <message>
        <source>the license&apos;s state</source>
        <translation>许可证状态</translation>
    </message>
    <message>
        <source>the link&apos;s lock</source>
        <translation>关联的锁</translation>
    </message>
    <message>
        <source>the loop&apos;s lock</source>
        <translation>循环的锁</translation>
    </message>
    <message>
        <source>the mark of work in git</source>
        <translation>git 操作进行中的标记</translation>
    </message>
    <message>
        <source>the merge</source>
        <translation>合并</translation>
    </message>
    <message>
        <source>the paths that count as work</source>
        <translation>算作工作的路径</translation>
    </message>
    <message>
        <source>the proxy refused the connection</source>
        <translation>代理服务器拒绝了连接</translation>
    </message>
    <message>
        <source>the record of the launch</source>
        <translation>启动记录</translation>
    </message>
    <message>
        <source>the server&apos;s folder</source>
        <translation>服务器的文件夹</translation>
    </message>
    <message>
        <source>the snapshot %1</source>
        <translation>快照 %1</translation>
    </message>
    <message>
        <source>the stage rule</source>
        <translation>阶段规则</translation>
    </message>
    <message>
        <source>the tests&apos; report</source>
        <translation>测试报告</translation>
    </message>
    <message>
        <source>the transcript</source>
        <translation>运行记录</translation>
    </message>
    <message>
        <source>the worktree</source>
        <translation>工作树</translation>
    </message>
    <message>
        <source>the worktrees&apos; lock</source>
        <translation>工作树的锁</translation>
    </message>
    <message>
        <source>there is no program %1</source>
        <translation>程序 %1 不存在</translation>
    </message>
    <message>
        <source>there is no such setting here.</source>
        <translation>这里没有此设置项。</translation>
    </message>
    <message>
        <source>thinking level</source>
        <translation>思考级别</translation>
    </message>
    <message>
        <source>this card</source>
        <translation>此卡片</translation>
    </message>
    <message>
        <source>this machine&apos;s name</source>
        <translation>本机名称</translation>
    </message>
    <message>
        <source>ticked %1</source>
        <translation>勾选了%1</translation>
    </message>
    <message>
        <source>timed their work</source>
        <translation>记录了自己的用时</translation>
    </message>
    <message>
        <source>title</source>
        <translation>标题</translation>
    </message>
    <message>
        <source>to the board</source>
        <translation>to the board</translation>
    </message>
    <message>
        <source>took back an Activity entry</source>
        <translation>撤回了一条动态</translation>
    </message>
    <message>
        <source>took it off its link</source>
        <translation>解除了它的关联</translation>
    </message>
    <message>
        <source>took over %1</source>
        <translation>接手了%T1</translation>
    </message>
    <message>
        <source>took the %1 mark off</source>
        <translation>去掉了%T1标记</translation>
    </message>
    <message>
        <source>took the base branch&apos;s side in files that cannot be merged</source>
        <translation>在无法合并的文件中采用了基准分支的内容</translation>
    </message>
    <message>
        <source>triage</source>
        <translation>分诊</translation>
    </message>
    <message>
        <source>true or false</source>
        <translation>true 或 false</translation>
    </message>
    <message>
        <source>two columns have the same id</source>
        <translation>有两列的 ID 相同</translation>
    </message>
    <message>
        <source>unassigned it</source>
        <translation>取消了指派</translation>
    </message>
    <message>
        <source>undid a change:</source>
        <translation>撤销了一项改动：</translation>
    </message>
    <message>
        <source>undid a change: </source>
        <translation>撤销了一项改动：</translation>
    </message>
    <message>
        <source>unticked %1</source>
        <translation>取消勾选了%1</translation>
    </message>
    <message>
        <source>until %1</source>
        <translation>直到 %1</translation>
    </message>
    <message>
        <source>update %1 %2</source>
        <translation>update %1 %2</translation>
    </message>
    <message>
        <source>updated the card</source>
        <translation>更新了卡片</translation>
    </message>
    <message>
        <source>updatedAt: %1</source>
        <translation>updatedAt: %1</translation>
    </message>
    <message>
        <source>urgent</source>
        <translation>紧急</translation>
    </message>
    <message>
        <source>usage unknown, so it is used until it stops</source>
        <translation>用量未知，因此一直用到它停止为止</translation>
    </message>
    <message>
        <source>user</source>
        <translation>用户</translation>
    </message>
    <message>
        <source>uv sync</source>
        <translation>uv sync</translation>
    </message>
    <message>
        <source>verification</source>
        <translation>验证</translation>
    </message>
    <message>
        <source>was ended by signal %L1</source>
        <translation>被信号 %1 终止</translation>
    </message>
    <message>
        <source>was reverted by %1</source>
        <translation>已被 %1 还原</translation>
    </message>
    <message>
        <source>was stopped during</source>
        <translation>was stopped during</translation>
    </message>
    <message>
        <source>was stopped during %1</source>
        <translation>在%T1期间被停止</translation>
    </message>
    <message>
        <source>was taken off it, as by a reset or a rebase</source>
        <translation>已被移除，例如通过重置或变基</translation>
    </message>
    <message>
        <source>wrote a handoff</source>
        <translation>写了交接</translation>
    </message>
    <message>
        <source>wrote the description</source>
        <translation>写了描述</translation>
    </message>
    <message>
        <source>your %1, under %2/</source>
        <translation>你的 %1（%2/ 下）</translation>
    </message>
    <message>
        <source>your checkout went from %1 to %2</source>
        <translation>你的检出目录从 %1 变为 %2</translation>
    </message>
    <message>
        <source>your keyring</source>
        <translation>你的密钥环</translation>
    </message>
</context>
<context>
    <name>window</name>
    <message>
        <source>%1 It is left as it is; mend the file to edit it here.</source>
        <translation>%1文件保持原样，修复后才能在此编辑。</translation>
    </message>
    <message>
        <source>%1 It is left as it is; open the file to mend it.</source>
        <translation>%1文件保持原样，请打开它进行修复。</translation>
    </message>
    <message>
        <source>%1 They are in %2.</source>
        <translation>%1它们位于 %2。</translation>
    </message>
    <message>
        <source>%1 Until that is mended, this is the board as it was.</source>
        <translation>%1在修复之前，这里显示的是看板先前的样子。</translation>
    </message>
    <message>
        <source>%1 and %2 more</source>
        <translation>%1 及另外 %2 个</translation>
    </message>
    <message>
        <source>%1 at once</source>
        <translation>同时 %1 个</translation>
    </message>
    <message>
        <source>%1 below min</source>
        <translation>距下限差 %1</translation>
    </message>
    <message>
        <source>%1 cannot be changed yet. %2</source>
        <translation>暂时无法修改%1。%2</translation>
    </message>
    <message>
        <source>%1 cards</source>
        <translation>%1 张卡片</translation>
    </message>
    <message>
        <source>%1 d</source>
        <translation>%1 天</translation>
    </message>
    <message>
        <source>%1 finished in %2 days.</source>
        <translation>%2 天内完成了 %1。</translation>
    </message>
    <message>
        <source>%1 finished.</source>
        <translation>完成了 %1。</translation>
    </message>
    <message>
        <source>%1 for %2</source>
        <translation>%2 的%1</translation>
    </message>
    <message>
        <source>%1 for you</source>
        <translation>%1 张待你处理</translation>
    </message>
    <message>
        <source>%1 from .vscode/settings.json, for this board:</source>
        <translation>来自 .vscode/settings.json 的 %1，用于此看板：</translation>
    </message>
    <message>
        <source>%1 h</source>
        <translation>%1 小时</translation>
    </message>
    <message>
        <source>%1 has landed. %2</source>
        <translation>%1已合入。%2</translation>
    </message>
    <message>
        <source>%1 has no description or no criteria yet.</source>
        <translation>%1还缺少描述或验收标准。</translation>
    </message>
    <message>
        <source>%1 has none. Creating one adds a folder named .mwnn to it.</source>
        <translation>%1 还没有看板。创建看板会在其中添加名为 .mwnn 的文件夹。</translation>
    </message>
    <message>
        <source>%1 has not landed. %2</source>
        <translation>%1未能合入。%2</translation>
    </message>
    <message>
        <source>%1 have no description or no criteria yet.</source>
        <translation>%1还缺少描述或验收标准。</translation>
    </message>
    <message>
        <source>%1 held</source>
        <translation>%1 行受约束</translation>
    </message>
    <message>
        <source>%1 imported before</source>
        <translation>%1 张此前已导入</translation>
    </message>
    <message>
        <source>%1 in all, over %2. The median was %3.</source>
        <translation>%2，共 %1。中位数为 %3。</translation>
    </message>
    <message>
        <source>%1 in progress, the oldest first.</source>
        <translation>%1正在进行，最久的排在最前。</translation>
    </message>
    <message>
        <source>%1 is now %2.</source>
        <translation>%1现在是 %2。</translation>
    </message>
    <message>
        <source>%1 is open in another window.</source>
        <translation>%1 已在另一个窗口中打开。</translation>
    </message>
    <message>
        <source>%1 left</source>
        <translation>剩余 %1</translation>
    </message>
    <message>
        <source>%1 listed no models. %2</source>
        <translation>%1 没有列出模型。%2</translation>
    </message>
    <message>
        <source>%1 lists %2. They are now among its suggestions.</source>
        <translation>%1 列出了 %2，已加入其建议列表。</translation>
    </message>
    <message>
        <source>%1 loops are running. Their agents will be stopped, and each card gets a handoff.</source>
        <translation>有 %1 个循环正在运行。其智能体将被停止，每张卡片都会得到一份交接。</translation>
    </message>
    <message>
        <source>%1 loops running</source>
        <translation>%1 个循环运行中</translation>
    </message>
    <message>
        <source>%1 min</source>
        <translation>%1 分钟</translation>
    </message>
    <message>
        <source>%1 model of %2</source>
        <translation>%2 的%1模型</translation>
    </message>
    <message>
        <source>%1 more are in the card&apos;s file.</source>
        <translation>卡片文件中还有 %1 条。</translation>
    </message>
    <message>
        <source>%1 must be %2.</source>
        <translation>%1 必须是%T2。</translation>
    </message>
    <message>
        <source>%1 need you</source>
        <translation>%1 张待你处理</translation>
    </message>
    <message>
        <source>%1 not held</source>
        <translation>%1 行未受约束</translation>
    </message>
    <message>
        <source>%1 not tried</source>
        <translation>%1 行未试验</translation>
    </message>
    <message>
        <source>%1 now has the id %2.</source>
        <translation>%1的 ID 现在是 %2。</translation>
    </message>
    <message>
        <source>%1 of %2</source>
        <translation>%1/%2</translation>
    </message>
    <message>
        <source>%1 of this card&apos;s journal could not be read.</source>
        <translation>此卡片的日志中有 %1无法读取。</translation>
    </message>
    <message>
        <source>%1 shown · %2</source>
        <translation>显示 %1 · %2</translation>
    </message>
    <message>
        <source>%1 skipped</source>
        <translation>%1 个跳过</translation>
    </message>
    <message>
        <source>%1 stops working at once, and for good.</source>
        <translation>%1将立即永久失效。</translation>
    </message>
    <message>
        <source>%1 thinking of %2</source>
        <translation>%2 的%1思考级别</translation>
    </message>
    <message>
        <source>%1 to add</source>
        <translation>将添加 %1</translation>
    </message>
    <message>
        <source>%1 to look at.%2</source>
        <translation>有 %1需要查看。%2</translation>
    </message>
    <message>
        <source>%1 · found</source>
        <translation>%1 · 已找到</translation>
    </message>
    <message>
        <source>%1 · not found</source>
        <translation>%1 · 未找到</translation>
    </message>
    <message>
        <source>%1% of the trials were done by %2.</source>
        <translation>%1% 的模拟在 %2前完成。</translation>
    </message>
    <message>
        <source>%1, %2</source>
        <translation>%1 %2</translation>
    </message>
    <message>
        <source>%1, %2 in all.</source>
        <translation>%1，共 %2。</translation>
    </message>
    <message>
        <source>%1, and %2 more</source>
        <translation>%1，另有 %2 张</translation>
    </message>
    <message>
        <source>%1, set here.</source>
        <translation>%1，在此设置。</translation>
    </message>
    <message>
        <source>%1, the most pressing first.</source>
        <translation>%1，最紧急的排在最前。</translation>
    </message>
    <message>
        <source>%1, which is not on the board</source>
        <translation>%1（不在看板上）</translation>
    </message>
    <message>
        <source>%1. Last sync: %2.</source>
        <translation>%1。上次同步：%2。</translation>
    </message>
    <message>
        <source>%1. Not synced yet.</source>
        <translation>%1。尚未同步。</translation>
    </message>
    <message>
        <source>%1: %2</source>
        <translation>%1：%2</translation>
    </message>
    <message>
        <source>%1: %2 to send</source>
        <translation>%1：%2 项待发送</translation>
    </message>
    <message>
        <source>%1: 50% by %2, 85% by %3, if none is added.</source>
        <translation>%1：若不再新增，%2前完成的概率为 50%，%3前为 85%。</translation>
    </message>
    <message>
        <source>%1: not in sync</source>
        <translation>%1：未同步</translation>
    </message>
    <message>
        <source>%1: syncing…</source>
        <translation>%1：正在同步…</translation>
    </message>
    <message>
        <source>%2 of %1</source>
        <translation>%1 的%2</translation>
    </message>
    <message>
        <source>*Nothing yet. Notes and the agents&apos; reports appear here.*</source>
        <translation>*暂无内容。备注和智能体的报告会显示在这里。*</translation>
    </message>
    <message>
        <source>.</source>
        <translation>。</translation>
    </message>
    <message>
        <source>1 needs you</source>
        <translation>1 张待你处理</translation>
    </message>
    <message>
        <source>30 days</source>
        <translation>30 天</translation>
    </message>
    <message>
        <source>7 days</source>
        <translation>7 天</translation>
    </message>
    <message>
        <source>90 days</source>
        <translation>90 天</translation>
    </message>
    <message>
        <source>A .csv, .tsv or .zip file</source>
        <translation>.csv、.tsv 或 .zip 文件</translation>
    </message>
    <message>
        <source>A card needs a title</source>
        <translation>卡片需要标题</translation>
    </message>
    <message>
        <source>A card&apos;s own choice wins, then its stage, then the default. Grey values are inherited.</source>
        <translation>卡片自己的选择优先，其次是所在阶段，最后是默认值。灰色的值是继承来的。</translation>
    </message>
    <message>
        <source>A change takes effect the next time that you start the app.</source>
        <translation>更改将在下次启动应用时生效。</translation>
    </message>
    <message>
        <source>A chat of your own</source>
        <translation>你自己的对话</translation>
    </message>
    <message>
        <source>A check needs a name and a command.</source>
        <translation>检查需要名称和命令。</translation>
    </message>
    <message>
        <source>A first try passes if the app&apos;s own checks prove a card&apos;s first implementation.</source>
        <translation>卡片的首次实现被应用自己的检查证实，即为一次通过。</translation>
    </message>
    <message>
        <source>A link mirrors your tickets as cards and sends the results back. It is kept on this computer.</source>
        <translation>关联会把你的工单映射为卡片，并把结果发回。关联保存在这台电脑上。</translation>
    </message>
    <message>
        <source>A name of letters, digits and dashes</source>
        <translation>由字母、数字和短横线组成的名称</translation>
    </message>
    <message>
        <source>A new commit takes its work off the base branch, and the card comes back for review.</source>
        <translation>将用一个新提交把它的工作从基准分支上撤下，卡片会回到待审阅状态。</translation>
    </message>
    <message>
        <source>A note for the agent&apos;s next turn…</source>
        <translation>给智能体下一轮的备注…</translation>
    </message>
    <message>
        <source>A person</source>
        <translation>人工</translation>
    </message>
    <message>
        <source>A person judges it</source>
        <translation>由人工判断</translation>
    </message>
    <message>
        <source>A person said that old tests may change.</source>
        <translation>已有人允许修改旧测试。</translation>
    </message>
    <message>
        <source>A small change there went unnoticed.</source>
        <translation>在那里做的小改动没有被测试发现。</translation>
    </message>
    <message>
        <source>A team&apos;s boards run on “kanban serve”. Its admin gives you a token.</source>
        <translation>团队的看板由“kanban serve”提供。令牌请向它的管理员索取。</translation>
    </message>
    <message>
        <source>Accept</source>
        <translation>接受</translation>
    </message>
    <message>
        <source>Acceptance criteria</source>
        <translation>验收标准</translation>
    </message>
    <message>
        <source>Activate</source>
        <translation>激活</translation>
    </message>
    <message>
        <source>Activity</source>
        <translation>动态</translation>
    </message>
    <message>
        <source>Add</source>
        <translation>添加</translation>
    </message>
    <message>
        <source>Add a board…</source>
        <translation>添加看板…</translation>
    </message>
    <message>
        <source>Add a card to %1</source>
        <translation>向 %1 添加卡片</translation>
    </message>
    <message>
        <source>Add a card to this column</source>
        <translation>向此列添加卡片</translation>
    </message>
    <message>
        <source>Add a check</source>
        <translation>添加检查</translation>
    </message>
    <message>
        <source>Add a column</source>
        <translation>添加列</translation>
    </message>
    <message>
        <source>Add a column…</source>
        <translation>添加列…</translation>
    </message>
    <message>
        <source>Add a criterion</source>
        <translation>添加标准</translation>
    </message>
    <message>
        <source>Add a criterion…</source>
        <translation>添加标准…</translation>
    </message>
    <message>
        <source>Add a custom agent</source>
        <translation>添加自定义智能体</translation>
    </message>
    <message>
        <source>Add a custom agent…</source>
        <translation>添加自定义智能体…</translation>
    </message>
    <message>
        <source>Add a label…</source>
        <translation>添加标签…</translation>
    </message>
    <message>
        <source>Add a note</source>
        <translation>添加备注</translation>
    </message>
    <message>
        <source>Add a note…</source>
        <translation>添加备注…</translation>
    </message>
    <message>
        <source>Add a project</source>
        <translation>添加项目</translation>
    </message>
    <message>
        <source>Add a project&apos;s board</source>
        <translation>添加项目的看板</translation>
    </message>
    <message>
        <source>Add a project, and then a token for each person or machine.</source>
        <translation>先添加项目，再为每个人或每台机器创建令牌。</translation>
    </message>
    <message>
        <source>Add an idea with +. A title is enough for the loop.</source>
        <translation>点 + 添加想法。有标题就够了。</translation>
    </message>
    <message>
        <source>Added %1, which the filter hides.</source>
        <translation>已添加%1，但它被筛选隐藏了。</translation>
    </message>
    <message>
        <source>Address</source>
        <translation>地址</translation>
    </message>
    <message>
        <source>Add…</source>
        <translation>添加…</translation>
    </message>
    <message>
        <source>Admin: every project</source>
        <translation>管理员：所有项目</translation>
    </message>
    <message>
        <source>After a failure</source>
        <translation>失败之后</translation>
    </message>
    <message>
        <source>Ageing work in progress</source>
        <translation>在制品时长</translation>
    </message>
    <message>
        <source>Agent</source>
        <translation>智能体</translation>
    </message>
    <message>
        <source>Agent scorecard</source>
        <translation>智能体记分卡</translation>
    </message>
    <message>
        <source>Agent time, 7 days</source>
        <translation>近 7 天智能体用时</translation>
    </message>
    <message>
        <source>Agent usage</source>
        <translation>智能体用量</translation>
    </message>
    <message>
        <source>Agents</source>
        <translation>智能体</translation>
    </message>
    <message>
        <source>Agents on this computer</source>
        <translation>这台电脑上的智能体</translation>
    </message>
    <message>
        <source>Agents that you start in a terminal claim cards with the kanban command, or through MCP.</source>
        <translation>你在终端中启动的智能体可通过 kanban 命令或 MCP 认领卡片。</translation>
    </message>
    <message>
        <source>Agents&apos; time comes from the journal. To time your own, choose Start the timer in a card&apos;s menu.</source>
        <translation>智能体的用时来自日志。要为自己计时，请在卡片菜单中选择“开始计时”。</translation>
    </message>
    <message>
        <source>All time</source>
        <translation>全部时间</translation>
    </message>
    <message>
        <source>Allowances</source>
        <translation>额度</translation>
    </message>
    <message>
        <source>Always use this one</source>
        <translation>始终使用这一个</translation>
    </message>
    <message>
        <source>An agent is working on it, and will be stopped.</source>
        <translation>有智能体正在处理它，该智能体将被停止。</translation>
    </message>
    <message>
        <source>An agent splits the text into cards with criteria and dependencies. You see them first.</source>
        <translation>智能体会把文本拆分成带有验收标准和依赖的卡片。导入前你可以先预览。</translation>
    </message>
    <message>
        <source>Answer</source>
        <translation>回答</translation>
    </message>
    <message>
        <source>Appearance</source>
        <translation>外观</translation>
    </message>
    <message>
        <source>Appearance: dark</source>
        <translation>外观：深色</translation>
    </message>
    <message>
        <source>Appearance: light</source>
        <translation>外观：浅色</translation>
    </message>
    <message>
        <source>Appearance: system</source>
        <translation>外观：跟随系统</translation>
    </message>
    <message>
        <source>Approve</source>
        <translation>批准</translation>
    </message>
    <message>
        <source>As each CLI tells it. Asking spends nothing.</source>
        <translation>以各 CLI 的报告为准。查询不消耗额度。</translation>
    </message>
    <message>
        <source>As in a refactoring: no test need fail without the change.</source>
        <translation>如同重构：不要求有测试在缺少改动时失败。</translation>
    </message>
    <message>
        <source>As the system</source>
        <translation>跟随系统</translation>
    </message>
    <message>
        <source>Ask again</source>
        <translation>重新查询</translation>
    </message>
    <message>
        <source>Asking %1…</source>
        <translation>正在查询 %1…</translation>
    </message>
    <message>
        <source>Asking GitHub…</source>
        <translation>正在请求 GitHub…</translation>
    </message>
    <message>
        <source>Asking the CLIs…</source>
        <translation>正在查询各 CLI…</translation>
    </message>
    <message>
        <source>Asking…</source>
        <translation>正在查询…</translation>
    </message>
    <message>
        <source>Assign</source>
        <translation>指派</translation>
    </message>
    <message>
        <source>Assign %1</source>
        <translation>指派%1</translation>
    </message>
    <message>
        <source>Assign to AI</source>
        <translation>指派给 AI</translation>
    </message>
    <message>
        <source>Assign to a person</source>
        <translation>指派给人</translation>
    </message>
    <message>
        <source>Assignee</source>
        <translation>负责人</translation>
    </message>
    <message>
        <source>At this pace, the open cards may take more than ten years.</source>
        <translation>按此速度，未完成的卡片可能需要十年以上。</translation>
    </message>
    <message>
        <source>Back to the board</source>
        <translation>返回看板</translation>
    </message>
    <message>
        <source>Backlog.md</source>
        <translation>Backlog.md</translation>
    </message>
    <message>
        <source>Backlog: ideas that the loop defines</source>
        <translation>待办：由循环来定义的想法</translation>
    </message>
    <message>
        <source>Behaviour is meant to stay</source>
        <translation>行为应保持不变</translation>
    </message>
    <message>
        <source>Behaviour is meant to stay, so no test need show it.</source>
        <translation>行为应保持不变，因此无需测试来体现。</translation>
    </message>
    <message>
        <source>Binary</source>
        <translation>二进制</translation>
    </message>
    <message>
        <source>Blocked</source>
        <translation>受阻</translation>
    </message>
    <message>
        <source>Blockers</source>
        <translation>阻碍</translation>
    </message>
    <message>
        <source>Blockers, one on each line</source>
        <translation>阻碍，每行一条</translation>
    </message>
    <message>
        <source>Board</source>
        <translation>看板</translation>
    </message>
    <message>
        <source>Boards</source>
        <translation>看板</translation>
    </message>
    <message>
        <source>Brief</source>
        <translation>简报</translation>
    </message>
    <message>
        <source>Broken before</source>
        <translation>此前已失败</translation>
    </message>
    <message>
        <source>Budget reached</source>
        <translation>已达预算</translation>
    </message>
    <message>
        <source>By its own tests, or the verifier</source>
        <translation>由其自身的测试或验证者判定</translation>
    </message>
    <message>
        <source>CLI default</source>
        <translation>CLI 默认</translation>
    </message>
    <message>
        <source>CSV (*.csv *.tsv *.txt *.zip)</source>
        <translation>CSV (*.csv *.tsv *.txt *.zip)</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Cancel %1?</source>
        <translation>取消%1？</translation>
    </message>
    <message>
        <source>Cancel the card</source>
        <translation>取消卡片</translation>
    </message>
    <message>
        <source>Cancel the card…</source>
        <translation>取消卡片…</translation>
    </message>
    <message>
        <source>Cancel the wait</source>
        <translation>取消等待</translation>
    </message>
    <message>
        <source>Cancelled</source>
        <translation>已取消</translation>
    </message>
    <message>
        <source>Cancelled. No other card waits for it now.</source>
        <translation>已取消。其他卡片不再等待它。</translation>
    </message>
    <message>
        <source>Cannot be read</source>
        <translation>无法读取</translation>
    </message>
    <message>
        <source>Cannot redo %1. %2</source>
        <translation>无法重做：%1。%2</translation>
    </message>
    <message>
        <source>Cannot undo %1. %2</source>
        <translation>无法撤销：%1。%2</translation>
    </message>
    <message>
        <source>Card</source>
        <translation>卡片</translation>
    </message>
    <message>
        <source>Card options</source>
        <translation>卡片选项</translation>
    </message>
    <message>
        <source>Cards</source>
        <translation>卡片</translation>
    </message>
    <message>
        <source>Cards waited %1 in all.</source>
        <translation>卡片共等待了 %1。</translation>
    </message>
    <message>
        <source>Changed expectations</source>
        <translation>改变了的预期</translation>
    </message>
    <message>
        <source>Changed files</source>
        <translation>改动的文件</translation>
    </message>
    <message>
        <source>Changed on both sides: %1. The ticket won, and your value is in the timeline.</source>
        <translation>两边都更改了：%1。已以工单为准，你的值保留在时间线中。</translation>
    </message>
    <message>
        <source>Changes</source>
        <translation>改动</translation>
    </message>
    <message>
        <source>Changes to %1 will never be sent.</source>
        <translation>对 %1的更改将永远不会发送。</translation>
    </message>
    <message>
        <source>Change…</source>
        <translation>更改…</translation>
    </message>
    <message>
        <source>Chat</source>
        <translation>对话</translation>
    </message>
    <message>
        <source>Check for updates…</source>
        <translation>检查更新…</translation>
    </message>
    <message>
        <source>Check now</source>
        <translation>立即验证</translation>
    </message>
    <message>
        <source>Check the board</source>
        <translation>诊断看板</translation>
    </message>
    <message>
        <source>Check the board…</source>
        <translation>诊断看板…</translation>
    </message>
    <message>
        <source>Check the work with the project&apos;s tests?</source>
        <translation>用项目的测试来检查工作？</translation>
    </message>
    <message>
        <source>Check&apos;s command</source>
        <translation>检查的命令</translation>
    </message>
    <message>
        <source>Check&apos;s folder</source>
        <translation>检查的文件夹</translation>
    </message>
    <message>
        <source>Check&apos;s name</source>
        <translation>检查的名称</translation>
    </message>
    <message>
        <source>Checks</source>
        <translation>检查</translation>
    </message>
    <message>
        <source>Checks are running, or a card is landing. That will be stopped.</source>
        <translation>检查正在运行，或有卡片正在合入。这些都将被停止。</translation>
    </message>
    <message>
        <source>Checks&apos; names</source>
        <translation>检查的名称</translation>
    </message>
    <message>
        <source>Checks: %1</source>
        <translation>检查：%1</translation>
    </message>
    <message>
        <source>Choose a Backlog.md project. Its tasks come with criteria, dependencies, plans and notes.</source>
        <translation>选择一个 Backlog.md 项目。任务的验收标准、依赖、计划和备注会一并导入。</translation>
    </message>
    <message>
        <source>Choose a CSV file, or Vibe Kanban&apos;s exported zip. You can correct its columns here.</source>
        <translation>选择 CSV 文件或 Vibe Kanban 导出的 zip。你可以在这里更正各列的对应关系。</translation>
    </message>
    <message>
        <source>Choose how it is checked</source>
        <translation>选择检查方式</translation>
    </message>
    <message>
        <source>Choose the agent…</source>
        <translation>选择智能体…</translation>
    </message>
    <message>
        <source>Choose what to import first.</source>
        <translation>请先选择要导入的内容。</translation>
    </message>
    <message>
        <source>Choose…</source>
        <translation>选择…</translation>
    </message>
    <message>
        <source>Chosen</source>
        <translation>已选中</translation>
    </message>
    <message>
        <source>Clear the filter</source>
        <translation>清除筛选</translation>
    </message>
    <message>
        <source>Click a line to comment on it.</source>
        <translation>点击某一行即可评论。</translation>
    </message>
    <message>
        <source>Click the tray icon to come back.</source>
        <translation>点击托盘图标即可返回。</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Close the board</source>
        <translation>关闭看板</translation>
    </message>
    <message>
        <source>Close the card</source>
        <translation>关闭卡片</translation>
    </message>
    <message>
        <source>Close the run&apos;s summary</source>
        <translation>关闭运行摘要</translation>
    </message>
    <message>
        <source>Closed issues too</source>
        <translation>包括已关闭的议题</translation>
    </message>
    <message>
        <source>Column</source>
        <translation>列</translation>
    </message>
    <message>
        <source>Command palette</source>
        <translation>命令面板</translation>
    </message>
    <message>
        <source>Command, such as npm test</source>
        <translation>命令，如 npm test</translation>
    </message>
    <message>
        <source>Commands</source>
        <translation>命令</translation>
    </message>
    <message>
        <source>Commands and cards</source>
        <translation>命令和卡片</translation>
    </message>
    <message>
        <source>Comment</source>
        <translation>评论</translation>
    </message>
    <message>
        <source>Comment:</source>
        <translation>评论：</translation>
    </message>
    <message>
        <source>Conflict</source>
        <translation>冲突</translation>
    </message>
    <message>
        <source>Connect</source>
        <translation>连接</translation>
    </message>
    <message>
        <source>Connect to a server</source>
        <translation>连接到服务器</translation>
    </message>
    <message>
        <source>Connect to a server…</source>
        <translation>连接到服务器…</translation>
    </message>
    <message>
        <source>Connecting…</source>
        <translation>正在连接…</translation>
    </message>
    <message>
        <source>Continue in terminal</source>
        <translation>在终端中继续</translation>
    </message>
    <message>
        <source>Copied</source>
        <translation>已复制</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>Copy details</source>
        <translation>复制详情</translation>
    </message>
    <message>
        <source>Copy the command</source>
        <translation>复制命令</translation>
    </message>
    <message>
        <source>Copy the prompt</source>
        <translation>复制提示词</translation>
    </message>
    <message>
        <source>Create</source>
        <translation>创建</translation>
    </message>
    <message>
        <source>Create a board here?</source>
        <translation>在这里创建看板？</translation>
    </message>
    <message>
        <source>Create a board in this project</source>
        <translation>在此项目中创建看板</translation>
    </message>
    <message>
        <source>Create a board…</source>
        <translation>创建看板…</translation>
    </message>
    <message>
        <source>Create a ticket…</source>
        <translation>创建工单…</translation>
    </message>
    <message>
        <source>Create the states for Blocked and Verify</source>
        <translation>创建“受阻”和“Verify”对应的状态</translation>
    </message>
    <message>
        <source>Created</source>
        <translation>创建时间</translation>
    </message>
    <message>
        <source>Criteria</source>
        <translation>标准</translation>
    </message>
    <message>
        <source>Criteria with checks of their own</source>
        <translation>有专属检查的标准</translation>
    </message>
    <message>
        <source>Criterion</source>
        <translation>标准</translation>
    </message>
    <message>
        <source>Criterion&apos;s checks</source>
        <translation>标准对应的检查</translation>
    </message>
    <message>
        <source>Criterion&apos;s text</source>
        <translation>标准的内容</translation>
    </message>
    <message>
        <source>Cumulative flow</source>
        <translation>累积流图</translation>
    </message>
    <message>
        <source>Custom</source>
        <translation>自定义</translation>
    </message>
    <message>
        <source>Custom: AI cards are implemented, unless it follows Done</source>
        <translation>自定义：AI 卡片会被实现，位于完成列之后时除外</translation>
    </message>
    <message>
        <source>Cycle time</source>
        <translation>周期时间</translation>
    </message>
    <message>
        <source>Dark</source>
        <translation>深色</translation>
    </message>
    <message>
        <source>Deactivate on this device</source>
        <translation>在此设备上停用</translation>
    </message>
    <message>
        <source>Default</source>
        <translation>默认</translation>
    </message>
    <message>
        <source>Defined</source>
        <translation>已定义</translation>
    </message>
    <message>
        <source>Delete</source>
        <translation>删除</translation>
    </message>
    <message>
        <source>Delete %1?</source>
        <translation>删除%1？</translation>
    </message>
    <message>
        <source>Delete the column…</source>
        <translation>删除此列…</translation>
    </message>
    <message>
        <source>Delete this project?</source>
        <translation>删除此项目？</translation>
    </message>
    <message>
        <source>Deleted</source>
        <translation>已删除</translation>
    </message>
    <message>
        <source>Deleted %1.</source>
        <translation>已删除%1。</translation>
    </message>
    <message>
        <source>Deleted tests</source>
        <translation>被删除的测试</translation>
    </message>
    <message>
        <source>Deleted the column %1.</source>
        <translation>已删除列 %1。</translation>
    </message>
    <message>
        <source>Depends on</source>
        <translation>依赖</translation>
    </message>
    <message>
        <source>Description</source>
        <translation>描述</translation>
    </message>
    <message>
        <source>Diff</source>
        <translation>差异</translation>
    </message>
    <message>
        <source>Discard</source>
        <translation>丢弃</translation>
    </message>
    <message>
        <source>Discard and leave</source>
        <translation>丢弃并离开</translation>
    </message>
    <message>
        <source>Discard and quit</source>
        <translation>丢弃并退出</translation>
    </message>
    <message>
        <source>Discard its work…</source>
        <translation>丢弃其工作…</translation>
    </message>
    <message>
        <source>Discard my text</source>
        <translation>丢弃我的内容</translation>
    </message>
    <message>
        <source>Discard the work on %1?</source>
        <translation>丢弃%1的工作？</translation>
    </message>
    <message>
        <source>Discard what you typed?</source>
        <translation>丢弃你输入的内容？</translation>
    </message>
    <message>
        <source>Disconnect from the server</source>
        <translation>断开与服务器的连接</translation>
    </message>
    <message>
        <source>Dismiss</source>
        <translation>忽略</translation>
    </message>
    <message>
        <source>Dispatch budget</source>
        <translation>派发预算</translation>
    </message>
    <message>
        <source>Dispatches</source>
        <translation>派发次数</translation>
    </message>
    <message>
        <source>Done so far</source>
        <translation>目前已完成</translation>
    </message>
    <message>
        <source>Done: closed</source>
        <translation>完成：已关闭</translation>
    </message>
    <message>
        <source>Download %1 MB</source>
        <translation>下载（%1 MB）</translation>
    </message>
    <message>
        <source>Downloading</source>
        <translation>正在下载</translation>
    </message>
    <message>
        <source>Downloading %1…</source>
        <translation>正在下载 %1…</translation>
    </message>
    <message>
        <source>Drop a card here once you have checked it.</source>
        <translation>确认无误后，把卡片拖到这里。</translation>
    </message>
    <message>
        <source>Drop cards here when they can be started.</source>
        <translation>把可以开始的卡片拖到这里。</translation>
    </message>
    <message>
        <source>Drop cards here, or add one with +.</source>
        <translation>把卡片拖到这里，或点 + 添加。</translation>
    </message>
    <message>
        <source>Drop the timer</source>
        <translation>放弃计时</translation>
    </message>
    <message>
        <source>Duplicate</source>
        <translation>创建副本</translation>
    </message>
    <message>
        <source>Each bar is a day.</source>
        <translation>每根柱代表一天。</translation>
    </message>
    <message>
        <source>Each bar is a week.</source>
        <translation>每根柱代表一周。</translation>
    </message>
    <message>
        <source>Each board</source>
        <translation>各看板</translation>
    </message>
    <message>
        <source>Each card</source>
        <translation>各卡片</translation>
    </message>
    <message>
        <source>Each failed once and passed once, so it proves nothing.</source>
        <translation>每个都是一次失败、一次通过，因此不能证实任何事。</translation>
    </message>
    <message>
        <source>Earlier: %1</source>
        <translation>此前：%1</translation>
    </message>
    <message>
        <source>Edit</source>
        <translation>编辑</translation>
    </message>
    <message>
        <source>Edit the checks…</source>
        <translation>编辑检查…</translation>
    </message>
    <message>
        <source>Edit the column</source>
        <translation>编辑列</translation>
    </message>
    <message>
        <source>Edit the token</source>
        <translation>编辑令牌</translation>
    </message>
    <message>
        <source>Edit…</source>
        <translation>编辑…</translation>
    </message>
    <message>
        <source>Emptied tests</source>
        <translation>被清空的测试</translation>
    </message>
    <message>
        <source>End</source>
        <translation>结果</translation>
    </message>
    <message>
        <source>Error</source>
        <translation>错误</translation>
    </message>
    <message>
        <source>Escalated</source>
        <translation>已升级</translation>
    </message>
    <message>
        <source>Type each as in a terminal. They all run for each card.</source>
        <translation>像在终端里一样输入每条命令。每张卡片都会运行全部命令。</translation>
    </message>
    <message>
        <source>Export CSV…</source>
        <translation>导出 CSV…</translation>
    </message>
    <message>
        <source>Export the figures</source>
        <translation>导出数据</translation>
    </message>
    <message>
        <source>Export the timesheet</source>
        <translation>导出工时表</translation>
    </message>
    <message>
        <source>Export the timesheet…</source>
        <translation>导出工时表…</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Failed: %1</source>
        <translation>失败：%1</translation>
    </message>
    <message>
        <source>Failing</source>
        <translation>失败的测试</translation>
    </message>
    <message>
        <source>Fails there for another reason</source>
        <translation>在那里失败，但另有原因</translation>
    </message>
    <message>
        <source>Fails there, as it should</source>
        <translation>在那里失败，符合预期</translation>
    </message>
    <message>
        <source>Figures</source>
        <translation>数据</translation>
    </message>
    <message>
        <source>File</source>
        <translation>文件</translation>
    </message>
    <message>
        <source>Fill in with AI</source>
        <translation>用 AI 补全</translation>
    </message>
    <message>
        <source>Fill the window</source>
        <translation>占满窗口</translation>
    </message>
    <message>
        <source>Fill the window with the changes</source>
        <translation>让改动占满窗口</translation>
    </message>
    <message>
        <source>Filter by assignee, label or state</source>
        <translation>按负责人、标签或状态筛选</translation>
    </message>
    <message>
        <source>Filter cards</source>
        <translation>筛选卡片</translation>
    </message>
    <message>
        <source>Finish this stage, then stop</source>
        <translation>完成此阶段后停止</translation>
    </message>
    <message>
        <source>Finished work waits here for your review.</source>
        <translation>完成的工作在这里等你审阅。</translation>
    </message>
    <message>
        <source>Finished, 7 days</source>
        <translation>近 7 天完成</translation>
    </message>
    <message>
        <source>Finishing this stage</source>
        <translation>正在完成此阶段</translation>
    </message>
    <message>
        <source>Flaky</source>
        <translation>不稳定</translation>
    </message>
    <message>
        <source>Folder</source>
        <translation>文件夹</translation>
    </message>
    <message>
        <source>For a review</source>
        <translation>等待审阅</translation>
    </message>
    <message>
        <source>For an answer</source>
        <translation>等待回答</translation>
    </message>
    <message>
        <source>For definition and triage it only reads.</source>
        <translation>定义和分诊时它只读不写。</translation>
    </message>
    <message>
        <source>Forecast</source>
        <translation>预测</translation>
    </message>
    <message>
        <source>Found</source>
        <translation>已找到</translation>
    </message>
    <message>
        <source>From %1 trials on the last %2 days.</source>
        <translation>依据最近 %2 天的数据模拟 %1 次得出。</translation>
    </message>
    <message>
        <source>From the settings</source>
        <translation>来自设置</translation>
    </message>
    <message>
        <source>From your user settings</source>
        <translation>来自你的用户设置</translation>
    </message>
    <message>
        <source>GitHub issues</source>
        <translation>GitHub 议题</translation>
    </message>
    <message>
        <source>Give its command below.</source>
        <translation>请在下方填写其命令。</translation>
    </message>
    <message>
        <source>Give the copy a new id</source>
        <translation>为副本分配新 ID</translation>
    </message>
    <message>
        <source>Goes on in %1</source>
        <translation>%1 后继续</translation>
    </message>
    <message>
        <source>Goes to your keyring</source>
        <translation>将存入你的密钥环</translation>
    </message>
    <message>
        <source>Goes to your keyring. Leave it empty if it is there</source>
        <translation>将存入你的密钥环；若已存入则留空</translation>
    </message>
    <message>
        <source>Handoffs</source>
        <translation>交接</translation>
    </message>
    <message>
        <source>Has a plan</source>
        <translation>有计划</translation>
    </message>
    <message>
        <source>Have the agent resolve it</source>
        <translation>让智能体解决</translation>
    </message>
    <message>
        <source>Held by %1</source>
        <translation>由 %1 持有</translation>
    </message>
    <message>
        <source>Held: a test of this card fails when this line is changed.</source>
        <translation>受约束：改动这一行时，此卡片的某个测试会失败。</translation>
    </message>
    <message>
        <source>Id</source>
        <translation>ID</translation>
    </message>
    <message>
        <source>Idle</source>
        <translation>空闲</translation>
    </message>
    <message>
        <source>Implemented</source>
        <translation>已实现</translation>
    </message>
    <message>
        <source>Import</source>
        <translation>导入</translation>
    </message>
    <message>
        <source>Import %1</source>
        <translation>导入 %1</translation>
    </message>
    <message>
        <source>Import MWNN Kanban&apos;s settings</source>
        <translation>导入 MWNN Kanban 的设置</translation>
    </message>
    <message>
        <source>Import from VS Code…</source>
        <translation>从 VS Code 导入…</translation>
    </message>
    <message>
        <source>Imported %1.</source>
        <translation>已导入 %1。</translation>
    </message>
    <message>
        <source>Imported before</source>
        <translation>此前已导入</translation>
    </message>
    <message>
        <source>Importing…</source>
        <translation>正在导入…</translation>
    </message>
    <message>
        <source>Import…</source>
        <translation>导入…</translation>
    </message>
    <message>
        <source>In %1 more, nothing broke and no test shows the change.</source>
        <translation>另有 %1 张没有破坏任何东西，也没有测试体现其改动。</translation>
    </message>
    <message>
        <source>In %1. Started %2 ago.</source>
        <translation>位于 %1。%2前开始。</translation>
    </message>
    <message>
        <source>In %1. Started at least %2 ago.</source>
        <translation>位于 %1。至少在 %2前开始。</translation>
    </message>
    <message>
        <source>In a git project each card is built on a branch of its own, away from your files.</source>
        <translation>在 git 项目中，每张卡片都在自己的分支上实现，不影响你的文件。</translation>
    </message>
    <message>
        <source>In force</source>
        <translation>生效中</translation>
    </message>
    <message>
        <source>In hours and minutes.</source>
        <translation>以小时和分钟计。</translation>
    </message>
    <message>
        <source>In progress</source>
        <translation>进行中</translation>
    </message>
    <message>
        <source>In progress: being worked on</source>
        <translation>进行中：正在处理</translation>
    </message>
    <message>
        <source>Inherited from %1.</source>
        <translation>继承自%1。</translation>
    </message>
    <message>
        <source>Insights</source>
        <translation>洞察</translation>
    </message>
    <message>
        <source>It changes old tests, as listed below.</source>
        <translation>它改动了旧测试，详见下方。</translation>
    </message>
    <message>
        <source>It gives no figure.</source>
        <translation>它不提供数据。</translation>
    </message>
    <message>
        <source>It goes back to Ready with its progress. Its holder learns of that at its next command.</source>
        <translation>卡片会带着进度回到就绪列。持有者将在执行下一条命令时得知。</translation>
    </message>
    <message>
        <source>It has no command yet.</source>
        <translation>它还没有命令。</translation>
    </message>
    <message>
        <source>It holds %1 cards. Where should they go?</source>
        <translation>此列有 %1 张卡片。要把它们移到哪里？</translation>
    </message>
    <message>
        <source>It holds 1 card. Where should it go?</source>
        <translation>此列有 1 张卡片。要把它移到哪里？</translation>
    </message>
    <message>
        <source>It is shown only now. The server keeps just its hash.</source>
        <translation>它只显示这一次。服务器只保存其哈希值。</translation>
    </message>
    <message>
        <source>It is the last admin token. The server prints a new one only when it is restarted.</source>
        <translation>这是最后一个管理员令牌。服务器只有在重启时才会输出新的。</translation>
    </message>
    <message>
        <source>It starts, and has %1% of its allowance left, until %2.</source>
        <translation>可以启动，额度剩余 %1%，%2 重置。</translation>
    </message>
    <message>
        <source>It starts, and has %1% of its allowance left.</source>
        <translation>可以启动，额度剩余 %1%。</translation>
    </message>
    <message>
        <source>It starts, but its usage could not be read. %1</source>
        <translation>可以启动，但无法读取其用量。%1</translation>
    </message>
    <message>
        <source>It starts. It gives no usage figure.</source>
        <translation>可以启动。它不提供用量数据。</translation>
    </message>
    <message>
        <source>It works under your account, and can edit the project&apos;s files and run commands.</source>
        <translation>它以你的账户运行，可以编辑项目文件并运行命令。</translation>
    </message>
    <message>
        <source>Its branch and a snapshot keep the work. Files that git ignores are deleted with the folder.</source>
        <translation>其分支和一份快照会保留工作。被 git 忽略的文件会随文件夹一起删除。</translation>
    </message>
    <message>
        <source>Its branch and worktree are removed. The timeline can still rewind to the work.</source>
        <translation>其分支和工作树将被移除。仍可通过时间线回退到这些工作。</translation>
    </message>
    <message>
        <source>Its cards stay, as ordinary ones. Nothing is deleted in %1.</source>
        <translation>其卡片将作为普通卡片保留。%1 中不会删除任何内容。</translation>
    </message>
    <message>
        <source>Its default</source>
        <translation>其默认模型</translation>
    </message>
    <message>
        <source>Its file was deleted, or another branch was checked out.</source>
        <translation>其文件已被删除，或检出了另一个分支。</translation>
    </message>
    <message>
        <source>Its folder is no longer there. The card&apos;s branch and its last snapshot still have the work.</source>
        <translation>其文件夹已不存在。卡片的分支和最近的快照仍保留着工作。</translation>
    </message>
    <message>
        <source>Its key, such as my-app</source>
        <translation>项目标识，例如 my-app</translation>
    </message>
    <message>
        <source>Its minimum is %1. Only cards that are defined, not blocked and wait for no other count.</source>
        <translation>下限为 %1。只计入已定义、未受阻且不等待其他卡片的卡片。</translation>
    </message>
    <message>
        <source>Its program exists. It was not run, since any run of a custom agent may spend something.</source>
        <translation>其程序存在。没有运行它，因为自定义智能体的任何一次运行都可能产生消耗。</translation>
    </message>
    <message>
        <source>Its slug, as in Plane&apos;s address</source>
        <translation>其标识，与 Plane 地址中的一致</translation>
    </message>
    <message>
        <source>Its tests fail without the change and pass with it.</source>
        <translation>它的测试在缺少改动时失败，加上改动后通过。</translation>
    </message>
    <message>
        <source>Its tests hold %1</source>
        <translation>%1受其测试约束</translation>
    </message>
    <message>
        <source>Its tests, without the change</source>
        <translation>缺少改动时，它的测试</translation>
    </message>
    <message>
        <source>Its text is the same as that of the version before.</source>
        <translation>其内容与上一版相同。</translation>
    </message>
    <message>
        <source>Its worktree is gone</source>
        <translation>其工作树已不存在</translation>
    </message>
    <message>
        <source>Kanban Desktop: %1</source>
        <translation>Kanban Desktop：%1</translation>
    </message>
    <message>
        <source>Keep both</source>
        <translation>两者都保留</translation>
    </message>
    <message>
        <source>Keep mine</source>
        <translation>保留我的</translation>
    </message>
    <message>
        <source>Kept as it is</source>
        <translation>保持不变</translation>
    </message>
    <message>
        <source>Label</source>
        <translation>标签</translation>
    </message>
    <message>
        <source>Label %1</source>
        <translation>为%1添加标签</translation>
    </message>
    <message>
        <source>Labels</source>
        <translation>标签</translation>
    </message>
    <message>
        <source>Labels, with commas between</source>
        <translation>标签，用英文逗号分隔</translation>
    </message>
    <message>
        <source>Land anyway</source>
        <translation>仍然合入</translation>
    </message>
    <message>
        <source>Land anyway…</source>
        <translation>仍然合入…</translation>
    </message>
    <message>
        <source>Land it even if checks fail?</source>
        <translation>即使检查失败也合入？</translation>
    </message>
    <message>
        <source>Landed</source>
        <translation>已合入</translation>
    </message>
    <message>
        <source>Language</source>
        <translation>语言</translation>
    </message>
    <message>
        <source>Later</source>
        <translation>稍后</translation>
    </message>
    <message>
        <source>Leave this board?</source>
        <translation>离开此看板？</translation>
    </message>
    <message>
        <source>Left</source>
        <translation>剩余</translation>
    </message>
    <message>
        <source>Left out:</source>
        <translation>未导入：</translation>
    </message>
    <message>
        <source>License</source>
        <translation>许可证</translation>
    </message>
    <message>
        <source>License key</source>
        <translation>许可证密钥</translation>
    </message>
    <message>
        <source>License…</source>
        <translation>许可证…</translation>
    </message>
    <message>
        <source>Light</source>
        <translation>浅色</translation>
    </message>
    <message>
        <source>Limits and fallback</source>
        <translation>限额与后备</translation>
    </message>
    <message>
        <source>Link</source>
        <translation>关联</translation>
    </message>
    <message>
        <source>Link to %1</source>
        <translation>关联到 %1</translation>
    </message>
    <message>
        <source>Link to %1…</source>
        <translation>关联到 %1…</translation>
    </message>
    <message>
        <source>Links</source>
        <translation>关联</translation>
    </message>
    <message>
        <source>Links…</source>
        <translation>关联…</translation>
    </message>
    <message>
        <source>List models</source>
        <translation>列出模型</translation>
    </message>
    <message>
        <source>List the models of %1</source>
        <translation>列出 %1 的模型</translation>
    </message>
    <message>
        <source>Locate %1</source>
        <translation>定位 %1</translation>
    </message>
    <message>
        <source>Locate…</source>
        <translation>定位…</translation>
    </message>
    <message>
        <source>Look again</source>
        <translation>重新查找</translation>
    </message>
    <message>
        <source>Looking for a newer version…</source>
        <translation>正在查找新版本…</translation>
    </message>
    <message>
        <source>Looking for agents…</source>
        <translation>正在查找智能体…</translation>
    </message>
    <message>
        <source>Looking…</source>
        <translation>正在查找…</translation>
    </message>
    <message>
        <source>Loop</source>
        <translation>循环</translation>
    </message>
    <message>
        <source>Loop failed</source>
        <translation>循环失败</translation>
    </message>
    <message>
        <source>Loop finished</source>
        <translation>循环已完成</translation>
    </message>
    <message>
        <source>Loop paused</source>
        <translation>循环已暂停</translation>
    </message>
    <message>
        <source>Loop running</source>
        <translation>循环运行中</translation>
    </message>
    <message>
        <source>Loop running elsewhere</source>
        <translation>循环在别处运行</translation>
    </message>
    <message>
        <source>Loop stopped</source>
        <translation>循环已停止</translation>
    </message>
    <message>
        <source>MWNN Kanban runs the default ones. This app runs them all.</source>
        <translation>MWNN Kanban 运行默认的检查。本应用运行全部检查。</translation>
    </message>
    <message>
        <source>Made while the checks ran, and no part of the work: %1.</source>
        <translation>检查运行期间生成、不属于工作内容的文件：%1。</translation>
    </message>
    <message>
        <source>Main menu</source>
        <translation>主菜单</translation>
    </message>
    <message>
        <source>Manage the server</source>
        <translation>管理服务器</translation>
    </message>
    <message>
        <source>Manage…</source>
        <translation>管理…</translation>
    </message>
    <message>
        <source>May</source>
        <translation>权限</translation>
    </message>
    <message>
        <source>Measuring…</source>
        <translation>正在计算大小…</translation>
    </message>
    <message>
        <source>Median implementation</source>
        <translation>实现用时中位数</translation>
    </message>
    <message>
        <source>Mend what can be mended</source>
        <translation>修复可修复的问题</translation>
    </message>
    <message>
        <source>Mended</source>
        <translation>已修复</translation>
    </message>
    <message>
        <source>Minimum</source>
        <translation>下限</translation>
    </message>
    <message>
        <source>Missing</source>
        <translation>已丢失</translation>
    </message>
    <message>
        <source>Missing states: %1.</source>
        <translation>缺少状态：%1。</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Models</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Models and thinking levels</source>
        <translation>模型与思考级别</translation>
    </message>
    <message>
        <source>Models…</source>
        <translation>模型…</translation>
    </message>
    <message>
        <source>Moment</source>
        <translation>时刻</translation>
    </message>
    <message>
        <source>Move and delete</source>
        <translation>移动并删除</translation>
    </message>
    <message>
        <source>Move down</source>
        <translation>下移</translation>
    </message>
    <message>
        <source>Move the column left</source>
        <translation>左移此列</translation>
    </message>
    <message>
        <source>Move the column right</source>
        <translation>右移此列</translation>
    </message>
    <message>
        <source>Move to column: %1</source>
        <translation>移到列：%1</translation>
    </message>
    <message>
        <source>Move to the next column</source>
        <translation>移到下一列</translation>
    </message>
    <message>
        <source>Move to the previous column</source>
        <translation>移到上一列</translation>
    </message>
    <message>
        <source>Move up</source>
        <translation>上移</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Name a repository, or leave it empty for this project&apos;s. GitHub&apos;s gh fetches its issues.</source>
        <translation>填写仓库名称，留空则使用本项目的仓库。议题由 GitHub 的 gh 获取。</translation>
    </message>
    <message>
        <source>Needs you</source>
        <translation>待你处理</translation>
    </message>
    <message>
        <source>Needs you, on all boards</source>
        <translation>所有看板上待你处理的卡片</translation>
    </message>
    <message>
        <source>New</source>
        <translation>新增</translation>
    </message>
    <message>
        <source>New board</source>
        <translation>新看板</translation>
    </message>
    <message>
        <source>New card</source>
        <translation>新建卡片</translation>
    </message>
    <message>
        <source>New card&apos;s title</source>
        <translation>新卡片的标题</translation>
    </message>
    <message>
        <source>New label…</source>
        <translation>新建标签…</translation>
    </message>
    <message>
        <source>New token</source>
        <translation>新令牌</translation>
    </message>
    <message>
        <source>New token…</source>
        <translation>新令牌…</translation>
    </message>
    <message>
        <source>Next</source>
        <translation>下一步</translation>
    </message>
    <message>
        <source>Next and earlier steps</source>
        <translation>接下来和之前的步骤</translation>
    </message>
    <message>
        <source>Next step</source>
        <translation>下一步</translation>
    </message>
    <message>
        <source>No agent CLI was found. Install one and sign in to it, or take the prompts to a chat.</source>
        <translation>未找到智能体 CLI。请安装一个并登录，或把提示词拿到对话中使用。</translation>
    </message>
    <message>
        <source>No agent has worked on this card yet. Its changes will appear here.</source>
        <translation>还没有智能体处理过此卡片。其改动会显示在这里。</translation>
    </message>
    <message>
        <source>No agent was found</source>
        <translation>没有找到智能体</translation>
    </message>
    <message>
        <source>No card has been deleted.</source>
        <translation>没有已删除的卡片。</translation>
    </message>
    <message>
        <source>No card has waited for a person.</source>
        <translation>没有卡片等待过人工处理。</translation>
    </message>
    <message>
        <source>No card here fits the filter.</source>
        <translation>这里没有符合筛选条件的卡片。</translation>
    </message>
    <message>
        <source>No card is in progress.</source>
        <translation>没有进行中的卡片。</translation>
    </message>
    <message>
        <source>No card is open.</source>
        <translation>没有未完成的卡片。</translation>
    </message>
    <message>
        <source>No check proves it</source>
        <translation>没有检查能证实它</translation>
    </message>
    <message>
        <source>No checks ran</source>
        <translation>未运行检查</translation>
    </message>
    <message>
        <source>No events yet. The timeline starts with the first change to this card.</source>
        <translation>还没有事件。时间线从此卡片的第一次改动开始。</translation>
    </message>
    <message>
        <source>No handoff yet. One tells whoever takes the card next where the work stands.</source>
        <translation>还没有交接。交接会告诉下一位接手者工作进展到了哪里。</translation>
    </message>
    <message>
        <source>No longer valid</source>
        <translation>已失效</translation>
    </message>
    <message>
        <source>No loop has run on this computer yet.</source>
        <translation>这台电脑上还没有运行过循环。</translation>
    </message>
    <message>
        <source>No other card.</source>
        <translation>不等待其他卡片。</translation>
    </message>
    <message>
        <source>No plan yet. Agents get the plan in force, and every version is kept.</source>
        <translation>还没有计划。智能体会拿到生效的计划，每个版本都会保留。</translation>
    </message>
    <message>
        <source>No program is set up to open %1.</source>
        <translation>没有设置用于打开 %1 的程序。</translation>
    </message>
    <message>
        <source>No project</source>
        <translation>无项目</translation>
    </message>
    <message>
        <source>No suggestions yet. Type any name.</source>
        <translation>暂无建议。可输入任意名称。</translation>
    </message>
    <message>
        <source>No time in this period.</source>
        <translation>此期间没有用时记录。</translation>
    </message>
    <message>
        <source>Nobody</source>
        <translation>无人</translation>
    </message>
    <message>
        <source>Nobody can reach %1 afterwards. The server keeps its folder.</source>
        <translation>此后任何人都无法访问%1。服务器会保留其文件夹。</translation>
    </message>
    <message>
        <source>Nobody yet</source>
        <translation>尚未指派</translation>
    </message>
    <message>
        <source>Nobody: the loop decides</source>
        <translation>无人：由循环决定</translation>
    </message>
    <message>
        <source>None</source>
        <translation>无</translation>
    </message>
    <message>
        <source>None yet. A board is a folder of Markdown files inside your project.</source>
        <translation>暂无。看板就是项目中一个存放 Markdown 文件的文件夹。</translation>
    </message>
    <message>
        <source>None, or 07:00</source>
        <translation>不限，或 07:00</translation>
    </message>
    <message>
        <source>Not checked yet</source>
        <translation>尚未检查</translation>
    </message>
    <message>
        <source>Not found</source>
        <translation>未找到</translation>
    </message>
    <message>
        <source>Not found on this computer.</source>
        <translation>未在这台电脑上找到。</translation>
    </message>
    <message>
        <source>Not landed</source>
        <translation>未合入</translation>
    </message>
    <message>
        <source>Not on the board</source>
        <translation>不在看板上</translation>
    </message>
    <message>
        <source>Not on this board</source>
        <translation>不在此看板上</translation>
    </message>
    <message>
        <source>Not proven</source>
        <translation>未证实</translation>
    </message>
    <message>
        <source>Not run</source>
        <translation>未运行</translation>
    </message>
    <message>
        <source>Nothing fits. Try fewer words.</source>
        <translation>没有匹配项。试试减少关键词。</translation>
    </message>
    <message>
        <source>Nothing has been changed.</source>
        <translation>没有任何改动。</translation>
    </message>
    <message>
        <source>Nothing is set, so the CLI chooses.</source>
        <translation>未作设置，由 CLI 自行选择。</translation>
    </message>
    <message>
        <source>Nothing is wrong. The card files match their journals.</source>
        <translation>一切正常。卡片文件与日志一致。</translation>
    </message>
    <message>
        <source>Nothing new</source>
        <translation>没有新内容</translation>
    </message>
    <message>
        <source>Nothing waits for you.</source>
        <translation>没有等你处理的事。</translation>
    </message>
    <message>
        <source>Nothing waits for you. Add a card, or start the loop.</source>
        <translation>没有等你处理的事。可以添加卡片，或启动循环。</translation>
    </message>
    <message>
        <source>Now</source>
        <translation>现在</translation>
    </message>
    <message>
        <source>Off</source>
        <translation>关</translation>
    </message>
    <message>
        <source>Offline. %1 This is the board as it was, and it catches up by itself. What you type is kept.</source>
        <translation>已离线。%1这是看板之前的状态，恢复后会自动同步。你输入的内容会保留。</translation>
    </message>
    <message>
        <source>Older than the journal, and counted from their last change: %1.</source>
        <translation>早于日志、从最后一次改动起计算的有 %1。</translation>
    </message>
    <message>
        <source>Oldest in progress</source>
        <translation>进行最久</translation>
    </message>
    <message>
        <source>On</source>
        <translation>开</translation>
    </message>
    <message>
        <source>On line %1. Request changes sends it.</source>
        <translation>针对第 %1 行。点“要求修改”即可发送。</translation>
    </message>
    <message>
        <source>On the machine %1</source>
        <translation>位于机器 %1</translation>
    </message>
    <message>
        <source>On the merged result</source>
        <translation>在合并结果上</translation>
    </message>
    <message>
        <source>One of the default checks</source>
        <translation>默认检查之一</translation>
    </message>
    <message>
        <source>Only in your user settings</source>
        <translation>仅限用户设置</translation>
    </message>
    <message>
        <source>Only the first %1 lines are shown.</source>
        <translation>仅显示前 %1 行。</translation>
    </message>
    <message>
        <source>Only the start is shown.</source>
        <translation>仅显示开头部分。</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
    <message>
        <source>Open %1</source>
        <translation>打开 %1</translation>
    </message>
    <message>
        <source>Open a board…</source>
        <translation>打开看板…</translation>
    </message>
    <message>
        <source>Open a project&apos;s board</source>
        <translation>打开项目的看板</translation>
    </message>
    <message>
        <source>Open a pull request?</source>
        <translation>创建拉取请求？</translation>
    </message>
    <message>
        <source>Open file</source>
        <translation>打开文件</translation>
    </message>
    <message>
        <source>Open folder</source>
        <translation>打开文件夹</translation>
    </message>
    <message>
        <source>Open pull request…</source>
        <translation>创建拉取请求…</translation>
    </message>
    <message>
        <source>Open questions</source>
        <translation>待解决的问题</translation>
    </message>
    <message>
        <source>Open questions, one on each line</source>
        <translation>待解决的问题，每行一条</translation>
    </message>
    <message>
        <source>Open settings.toml</source>
        <translation>打开 settings.toml</translation>
    </message>
    <message>
        <source>Open the folder</source>
        <translation>打开文件夹</translation>
    </message>
    <message>
        <source>Open the project&apos;s folder</source>
        <translation>打开项目文件夹</translation>
    </message>
    <message>
        <source>Open the ticket</source>
        <translation>打开工单</translation>
    </message>
    <message>
        <source>Open the transcript</source>
        <translation>打开运行记录</translation>
    </message>
    <message>
        <source>Open the whole file</source>
        <translation>打开完整文件</translation>
    </message>
    <message>
        <source>OpenViking knows no task like it.</source>
        <translation>OpenViking 中没有类似的任务。</translation>
    </message>
    <message>
        <source>Opened %1</source>
        <translation>已创建 %1</translation>
    </message>
    <message>
        <source>Opened the card&apos;s last conversation with %1 in a terminal.</source>
        <translation>已在终端中打开此卡片与 %1 的最近一次对话。</translation>
    </message>
    <message>
        <source>All of them, or names with commas between</source>
        <translation>全部，或填写名称，以英文逗号分隔</translation>
    </message>
    <message>
        <source>%1 Until then the loop writes nothing, and its agents go on.</source>
        <translation>%1 在此之前循环不会写入，智能体继续工作。</translation>
    </message>
    <message>
        <source>%1 is reading the project…</source>
        <translation>%1 正在阅读项目…</translation>
    </message>
    <message>
        <source>%1 passed</source>
        <translation>%1通过</translation>
    </message>
    <message>
        <source>%1, as the base branch has it. Otherwise landings pass over it.</source>
        <translation>%1，以基础分支上的版本为准。否则合入时会跳过它。</translation>
    </message>
    <message>
        <source>%1, in %2</source>
        <translation>%1，位于 %2</translation>
    </message>
    <message>
        <source>(nothing)</source>
        <translation>（无）</translation>
    </message>
    <message>
        <source>Accept into %1</source>
        <translation>接受并合入 %1</translation>
    </message>
    <message>
        <source>Add the first card</source>
        <translation>添加第一张卡片</translation>
    </message>
    <message>
        <source>Also run my pre-commit hook on each card&apos;s changes</source>
        <translation>同时对每张卡片的改动运行我的 pre-commit 钩子</translation>
    </message>
    <message>
        <source>Approve and rehearse</source>
        <translation>批准并演练</translation>
    </message>
    <message>
        <source>As you typed them</source>
        <translation>按你的输入</translation>
    </message>
    <message>
        <source>Both sides changed the same thing</source>
        <translation>双方修改了同一处</translation>
    </message>
    <message>
        <source>Both sides of a merge changed this card. You are asked only where they changed the same field.</source>
        <translation>合并双方都修改了这张卡片。只有修改了同一字段时才会询问你。</translation>
    </message>
    <message>
        <source>Broken before this card: %1</source>
        <translation>在此卡片之前已失败：%1</translation>
    </message>
    <message>
        <source>Cards start from %1, and land there</source>
        <translation>卡片从 %1 开始，并合入该分支</translation>
    </message>
    <message>
        <source>Changed since the last checks, and landed if you accept here: %1.</source>
        <translation>上次检查后有改动，若在此接受将一并合入：%1。</translation>
    </message>
    <message>
        <source>Check&apos;s JUnit file</source>
        <translation>检查的 JUnit 文件</translation>
    </message>
    <message>
        <source>Checks: %1 passed, %2 failed, %3 not proven.</source>
        <translation>检查：%1 张通过，%2 张失败，%3 张未证实。</translation>
    </message>
    <message>
        <source>Choose</source>
        <translation>选择</translation>
    </message>
    <message>
        <source>Choose an agent, approve the checks, and rehearse them.</source>
        <translation>选择智能体，批准检查，并进行演练。</translation>
    </message>
    <message>
        <source>Close the warnings</source>
        <translation>关闭警告</translation>
    </message>
    <message>
        <source>Command of %1</source>
        <translation>%1 的命令</translation>
    </message>
    <message>
        <source>Commit the board</source>
        <translation>提交看板</translation>
    </message>
    <message>
        <source>Do not offer it again</source>
        <translation>不再提示</translation>
    </message>
    <message>
        <source>Each card gets a worktree of its own, and the project&apos;s tests judge the agent&apos;s work there.</source>
        <translation>每张卡片都有自己的工作树，项目的测试在那里评判智能体的工作。</translation>
    </message>
    <message>
        <source>Everything else is merged. The value that you do not choose stays in the card&apos;s timeline.</source>
        <translation>其余内容均已合并。未选择的值会保留在卡片的时间线中。</translation>
    </message>
    <message>
        <source>Flaky, since it failed once and passed once: %1</source>
        <translation>不稳定，一次失败、一次通过：%1</translation>
    </message>
    <message>
        <source>For a criterion that only certain checks, or only a person, can prove.</source>
        <translation>用于只有特定检查或只有人才能证实的标准。</translation>
    </message>
    <message>
        <source>For a test runner that the app does not know: the report that the command writes.</source>
        <translation>用于应用不认识的测试运行器：该命令写出的报告。</translation>
    </message>
    <message>
        <source>Found by itself, or such as viking://agent/kanban</source>
        <translation>自动查找，或填写如 viking://agent/kanban</translation>
    </message>
    <message>
        <source>Git has put this card back</source>
        <translation>Git 已将这张卡片退回旧状态</translation>
    </message>
    <message>
        <source>Have git merge the board&apos;s cards by field, in this clone</source>
        <translation>在此克隆中让 git 按字段合并看板的卡片</translation>
    </message>
    <message>
        <source>If the server asks for one. Goes to your keyring</source>
        <translation>服务器要求时才需填写。将存入你的密钥环</translation>
    </message>
    <message>
        <source>In amber, %1: already slower than 85% of the finished ones.</source>
        <translation>橙色的 %1用时已超过 85% 的已完成卡片。</translation>
    </message>
    <message>
        <source>It reaches</source>
        <translation>可访问范围</translation>
    </message>
    <message>
        <source>It waits for your approval of the board&apos;s commands</source>
        <translation>等待你批准看板的命令</translation>
    </message>
    <message>
        <source>Its worktree has left the reviewed commit, %1. That is shown, and lands.</source>
        <translation>其工作树已离开已审阅的提交 %1。显示和合入的都是该提交。</translation>
    </message>
    <message>
        <source>JUnit file</source>
        <translation>JUnit 文件</translation>
    </message>
    <message>
        <source>Let the agent propose them</source>
        <translation>让智能体提议</translation>
    </message>
    <message>
        <source>Makes a fresh worktree with the project&apos;s dependencies, runs the checks there, and sees whether they notice broken code. No agent is launched.</source>
        <translation>创建带有项目依赖的全新工作树，在其中运行检查，并看它们能否发现被破坏的代码。不会启动智能体。</translation>
    </message>
    <message>
        <source>Making a fresh worktree</source>
        <translation>正在创建全新的工作树</translation>
    </message>
    <message>
        <source>Merge</source>
        <translation>合并</translation>
    </message>
    <message>
        <source>Merge by field</source>
        <translation>按字段合并</translation>
    </message>
    <message>
        <source>Merge conflict</source>
        <translation>合并冲突</translation>
    </message>
    <message>
        <source>Newly passing</source>
        <translation>新通过的测试</translation>
    </message>
    <message>
        <source>Newly skipped tests</source>
        <translation>新近被跳过的测试</translation>
    </message>
    <message>
        <source>No agent was launched</source>
        <translation>未启动任何智能体</translation>
    </message>
    <message>
        <source>No agent would be launched</source>
        <translation>不会启动任何智能体</translation>
    </message>
    <message>
        <source>No evidence yet</source>
        <translation>尚无证据</translation>
    </message>
    <message>
        <source>No test holds %1</source>
        <translation>%1不受任何测试约束</translation>
    </message>
    <message>
        <source>No test shows the change</source>
        <translation>没有测试体现这项改动</translation>
    </message>
    <message>
        <source>Not held: this line was changed, and the card&apos;s tests still passed. Read it.</source>
        <translation>未受约束：改动这一行后，卡片的测试仍然通过。请仔细阅读。</translation>
    </message>
    <message>
        <source>Not tried: there was no small change to make in this line, or no time for it.</source>
        <translation>未试验：这一行没有可做的小改动，或时间不够。</translation>
    </message>
    <message>
        <source>Nothing broke</source>
        <translation>未造成破坏</translation>
    </message>
    <message>
        <source>Nothing has changed since, so the result was kept.</source>
        <translation>此后没有任何变化，因此沿用了结果。</translation>
    </message>
    <message>
        <source>Of %1 cards, 50% were done within %2, 85% within %3 and 95% within %4.</source>
        <translation>在 %1 张卡片中，50% 用时不超过 %2，85% 不超过 %3，95% 不超过 %4。</translation>
    </message>
    <message>
        <source>Old tests may change</source>
        <translation>允许修改旧测试</translation>
    </message>
    <message>
        <source>On %1 at %2.</source>
        <translation>在 %1 的 %2 上。</translation>
    </message>
    <message>
        <source>Options of %1</source>
        <translation>%1 的选项</translation>
    </message>
    <message>
        <source>Or its variable</source>
        <translation>或其环境变量</translation>
    </message>
    <message>
        <source>Other open cards change the same files</source>
        <translation>其他未完成的卡片也改动了相同的文件</translation>
    </message>
    <message>
        <source>Ours</source>
        <translation>我方</translation>
    </message>
    <message>
        <source>Out of usage</source>
        <translation>额度用尽</translation>
    </message>
    <message>
        <source>Output</source>
        <translation>输出</translation>
    </message>
    <message>
        <source>Output of %1</source>
        <translation>%1 的输出</translation>
    </message>
    <message>
        <source>Over budget</source>
        <translation>超出预算</translation>
    </message>
    <message>
        <source>Overview</source>
        <translation>概览</translation>
    </message>
    <message>
        <source>Pages</source>
        <translation>页面</translation>
    </message>
    <message>
        <source>Parent</source>
        <translation>父卡片</translation>
    </message>
    <message>
        <source>Parts of the card</source>
        <translation>卡片的各部分</translation>
    </message>
    <message>
        <source>Passed</source>
        <translation>通过</translation>
    </message>
    <message>
        <source>Passed at first try</source>
        <translation>一次通过</translation>
    </message>
    <message>
        <source>Passed: %1</source>
        <translation>已通过：%1</translation>
    </message>
    <message>
        <source>Passes there too</source>
        <translation>在那里同样通过</translation>
    </message>
    <message>
        <source>Past runs</source>
        <translation>过去的运行</translation>
    </message>
    <message>
        <source>Past the budget</source>
        <translation>超出预算</translation>
    </message>
    <message>
        <source>Paste a personal access token from your Plane profile.</source>
        <translation>请粘贴 Plane 个人资料中的个人访问令牌。</translation>
    </message>
    <message>
        <source>Paste a plan, meeting notes or a list</source>
        <translation>粘贴计划、会议记录或清单</translation>
    </message>
    <message>
        <source>Paste your license key</source>
        <translation>粘贴你的许可证密钥</translation>
    </message>
    <message>
        <source>People</source>
        <translation>人工</translation>
    </message>
    <message>
        <source>Plan</source>
        <translation>计划</translation>
    </message>
    <message>
        <source>Plan or text</source>
        <translation>计划或文本</translation>
    </message>
    <message>
        <source>Plan&apos;s text</source>
        <translation>计划的内容</translation>
    </message>
    <message>
        <source>Plan&apos;s title</source>
        <translation>计划的标题</translation>
    </message>
    <message>
        <source>Portfolio</source>
        <translation>总览</translation>
    </message>
    <message>
        <source>Portfolio — %1</source>
        <translation>总览 — %1</translation>
    </message>
    <message>
        <source>Press a card&apos;s key to open it.</source>
        <translation>按卡片前的按键即可打开它。</translation>
    </message>
    <message>
        <source>Preview</source>
        <translation>预览</translation>
    </message>
    <message>
        <source>Preview of the run</source>
        <translation>运行预览</translation>
    </message>
    <message>
        <source>Preview the run…</source>
        <translation>预览运行…</translation>
    </message>
    <message>
        <source>Priority</source>
        <translation>优先级</translation>
    </message>
    <message>
        <source>Priority: P%1 · %2</source>
        <translation>优先级：P%1 · %2</translation>
    </message>
    <message>
        <source>Program</source>
        <translation>程序</translation>
    </message>
    <message>
        <source>Progress</source>
        <translation>进度</translation>
    </message>
    <message>
        <source>Project</source>
        <translation>项目</translation>
    </message>
    <message>
        <source>Projects</source>
        <translation>项目</translation>
    </message>
    <message>
        <source>Propose checks</source>
        <translation>推荐检查</translation>
    </message>
    <message>
        <source>Propose checks…</source>
        <translation>推荐检查…</translation>
    </message>
    <message>
        <source>Propose from the project</source>
        <translation>根据项目推荐</translation>
    </message>
    <message>
        <source>Proposed by the agent</source>
        <translation>由智能体提议</translation>
    </message>
    <message>
        <source>Proposed from the project&apos;s files</source>
        <translation>根据项目文件提议</translation>
    </message>
    <message>
        <source>Proven</source>
        <translation>已证实</translation>
    </message>
    <message>
        <source>Proven by %1</source>
        <translation>由 %1 证实</translation>
    </message>
    <message>
        <source>Push and open</source>
        <translation>推送并创建</translation>
    </message>
    <message>
        <source>Pushing…</source>
        <translation>正在推送…</translation>
    </message>
    <message>
        <source>Put it in force</source>
        <translation>使其生效</translation>
    </message>
    <message>
        <source>Quit</source>
        <translation>退出</translation>
    </message>
    <message>
        <source>Quit Kanban Desktop?</source>
        <translation>退出 Kanban Desktop？</translation>
    </message>
    <message>
        <source>Read the brief</source>
        <translation>阅读简报</translation>
    </message>
    <message>
        <source>Read-only</source>
        <translation>只读</translation>
    </message>
    <message>
        <source>Reading %1 of %2 cards</source>
        <translation>正在读取卡片：%1/%2</translation>
    </message>
    <message>
        <source>Reading cards</source>
        <translation>正在读取卡片</translation>
    </message>
    <message>
        <source>Reading every card and replaying its journal…</source>
        <translation>正在读取每张卡片并重放其日志…</translation>
    </message>
    <message>
        <source>Reading the file…</source>
        <translation>正在读取文件…</translation>
    </message>
    <message>
        <source>Reading the journal…</source>
        <translation>正在读取日志…</translation>
    </message>
    <message>
        <source>Reading the tasks…</source>
        <translation>正在读取任务…</translation>
    </message>
    <message>
        <source>Reading…</source>
        <translation>正在读取…</translation>
    </message>
    <message>
        <source>Ready</source>
        <translation>已就绪</translation>
    </message>
    <message>
        <source>Ready, with warnings</source>
        <translation>已就绪，有警告</translation>
    </message>
    <message>
        <source>Ready: can be started</source>
        <translation>就绪：可以开始</translation>
    </message>
    <message>
        <source>Recent boards</source>
        <translation>最近的看板</translation>
    </message>
    <message>
        <source>Recorded %1 on %2.</source>
        <translation>已为%2记录 %1。</translation>
    </message>
    <message>
        <source>Redid %1.</source>
        <translation>已重做：%1。</translation>
    </message>
    <message>
        <source>Redo</source>
        <translation>重做</translation>
    </message>
    <message>
        <source>Rehearsal</source>
        <translation>演练</translation>
    </message>
    <message>
        <source>Rehearse</source>
        <translation>演练</translation>
    </message>
    <message>
        <source>Rehearse again</source>
        <translation>重新演练</translation>
    </message>
    <message>
        <source>Rehearsing</source>
        <translation>正在演练</translation>
    </message>
    <message>
        <source>Related tasks</source>
        <translation>相关任务</translation>
    </message>
    <message>
        <source>Release</source>
        <translation>释放</translation>
    </message>
    <message>
        <source>Release…</source>
        <translation>释放…</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Remove the landed ones</source>
        <translation>移除已合入的</translation>
    </message>
    <message>
        <source>Remove the worktree of %1</source>
        <translation>移除 %1 的工作树</translation>
    </message>
    <message>
        <source>Remove this check</source>
        <translation>移除此检查</translation>
    </message>
    <message>
        <source>Remove this criterion</source>
        <translation>移除此标准</translation>
    </message>
    <message>
        <source>Remove this dependency</source>
        <translation>移除此依赖</translation>
    </message>
    <message>
        <source>Remove this link?</source>
        <translation>移除此关联？</translation>
    </message>
    <message>
        <source>Remove this worktree?</source>
        <translation>移除此工作树？</translation>
    </message>
    <message>
        <source>Rename the column, or set its role and limits…</source>
        <translation>重命名此列，或设置其角色和限额…</translation>
    </message>
    <message>
        <source>Renamed</source>
        <translation>已重命名</translation>
    </message>
    <message>
        <source>Repair it</source>
        <translation>修复</translation>
    </message>
    <message>
        <source>Repository</source>
        <translation>仓库</translation>
    </message>
    <message>
        <source>Request changes to %1</source>
        <translation>要求修改%1</translation>
    </message>
    <message>
        <source>Request changes…</source>
        <translation>要求修改…</translation>
    </message>
    <message>
        <source>Reset</source>
        <translation>重置</translation>
    </message>
    <message>
        <source>Reset also removes the rest of its list: %1.</source>
        <translation>重置还会移除列表中的其余项：%1。</translation>
    </message>
    <message>
        <source>Reset: inherit it again</source>
        <translation>重置：恢复继承</translation>
    </message>
    <message>
        <source>Resets</source>
        <translation>重置时间</translation>
    </message>
    <message>
        <source>Resolve it myself</source>
        <translation>我自己解决</translation>
    </message>
    <message>
        <source>Restore a deleted card</source>
        <translation>恢复已删除的卡片</translation>
    </message>
    <message>
        <source>Restore a deleted card…</source>
        <translation>恢复已删除的卡片…</translation>
    </message>
    <message>
        <source>Restore it</source>
        <translation>恢复</translation>
    </message>
    <message>
        <source>Retry from here…</source>
        <translation>从这里重试…</translation>
    </message>
    <message>
        <source>Revert</source>
        <translation>还原</translation>
    </message>
    <message>
        <source>Revert %1?</source>
        <translation>还原%1？</translation>
    </message>
    <message>
        <source>Revert…</source>
        <translation>还原…</translation>
    </message>
    <message>
        <source>Review and import</source>
        <translation>查看并导入</translation>
    </message>
    <message>
        <source>Revoke</source>
        <translation>吊销</translation>
    </message>
    <message>
        <source>Revoke this token?</source>
        <translation>吊销此令牌？</translation>
    </message>
    <message>
        <source>Rewind</source>
        <translation>回退</translation>
    </message>
    <message>
        <source>Rewind and retry</source>
        <translation>回退并重试</translation>
    </message>
    <message>
        <source>Rewind to %1?</source>
        <translation>回退到 %1？</translation>
    </message>
    <message>
        <source>Rewind to here…</source>
        <translation>回退到这里…</translation>
    </message>
    <message>
        <source>Role</source>
        <translation>角色</translation>
    </message>
    <message>
        <source>Root</source>
        <translation>根目录</translation>
    </message>
    <message>
        <source>Run again</source>
        <translation>重新运行</translation>
    </message>
    <message>
        <source>Run anyway</source>
        <translation>仍然运行</translation>
    </message>
    <message>
        <source>Run for each card: %1</source>
        <translation>每张卡片都运行：%1</translation>
    </message>
    <message>
        <source>Run the checks</source>
        <translation>运行检查</translation>
    </message>
    <message>
        <source>Run this board&apos;s commands?</source>
        <translation>运行此看板的命令？</translation>
    </message>
    <message>
        <source>Run with AI</source>
        <translation>用 AI 运行</translation>
    </message>
    <message>
        <source>Running the checks…</source>
        <translation>正在运行检查…</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Save the handoff</source>
        <translation>保存交接</translation>
    </message>
    <message>
        <source>Save the version</source>
        <translation>保存此版本</translation>
    </message>
    <message>
        <source>Saved %1.</source>
        <translation>已保存 %1。</translation>
    </message>
    <message>
        <source>Say that behaviour is meant to stay</source>
        <translation>声明行为应保持不变</translation>
    </message>
    <message>
        <source>Say that old tests may change</source>
        <translation>声明允许修改旧测试</translation>
    </message>
    <message>
        <source>See what a run would do, and give it a budget or a stop time</source>
        <translation>查看一次运行会做什么，并设定预算或停止时间</translation>
    </message>
    <message>
        <source>Send</source>
        <translation>发送</translation>
    </message>
    <message>
        <source>Sent back</source>
        <translation>被退回</translation>
    </message>
    <message>
        <source>Set here</source>
        <translation>在此设置</translation>
    </message>
    <message>
        <source>Set it up…</source>
        <translation>开始配置…</translation>
    </message>
    <message>
        <source>Set up %1 for its first night</source>
        <translation>为 %1 的第一晚做准备</translation>
    </message>
    <message>
        <source>Set up the project</source>
        <translation>配置项目</translation>
    </message>
    <message>
        <source>Set up the project…</source>
        <translation>配置项目…</translation>
    </message>
    <message>
        <source>Settings</source>
        <translation>设置</translation>
    </message>
    <message>
        <source>Settings…</source>
        <translation>设置…</translation>
    </message>
    <message>
        <source>Setup command</source>
        <translation>初始化命令</translation>
    </message>
    <message>
        <source>Sharing</source>
        <translation>共享</translation>
    </message>
    <message>
        <source>Show</source>
        <translation>查看</translation>
    </message>
    <message>
        <source>Show %1 more</source>
        <translation>再显示 %1 个</translation>
    </message>
    <message>
        <source>Show it</source>
        <translation>查看</translation>
    </message>
    <message>
        <source>Show more of %1</source>
        <translation>显示更多（还有 %1）</translation>
    </message>
    <message>
        <source>Show the board</source>
        <translation>显示看板</translation>
    </message>
    <message>
        <source>Show the card</source>
        <translation>显示卡片</translation>
    </message>
    <message>
        <source>Show the card&apos;s changes</source>
        <translation>显示卡片的改动</translation>
    </message>
    <message>
        <source>Show the card&apos;s checks</source>
        <translation>显示卡片的检查</translation>
    </message>
    <message>
        <source>Show the card&apos;s handoffs</source>
        <translation>显示卡片的交接</translation>
    </message>
    <message>
        <source>Show the card&apos;s overview</source>
        <translation>显示卡片的概览</translation>
    </message>
    <message>
        <source>Show the card&apos;s plan</source>
        <translation>显示卡片的计划</translation>
    </message>
    <message>
        <source>Show the card&apos;s timeline</source>
        <translation>显示卡片的时间线</translation>
    </message>
    <message>
        <source>Show the changes</source>
        <translation>显示改动</translation>
    </message>
    <message>
        <source>Show the checks</source>
        <translation>显示检查</translation>
    </message>
    <message>
        <source>Show the lines</source>
        <translation>查看这些行</translation>
    </message>
    <message>
        <source>Show the text</source>
        <translation>显示内容</translation>
    </message>
    <message>
        <source>Show the window</source>
        <translation>显示窗口</translation>
    </message>
    <message>
        <source>Someone by name…</source>
        <translation>按姓名指派…</translation>
    </message>
    <message>
        <source>Someone else has changed the checks meanwhile. Cancel, and open Settings again.</source>
        <translation>其间有人修改了检查。请取消，然后重新打开设置。</translation>
    </message>
    <message>
        <source>Something went wrong: %1</source>
        <translation>出错了：%1</translation>
    </message>
    <message>
        <source>Split again</source>
        <translation>重新拆分</translation>
    </message>
    <message>
        <source>Split into cards</source>
        <translation>拆分为卡片</translation>
    </message>
    <message>
        <source>Spreads the work over your CLIs, spending first what resets soonest.</source>
        <translation>把工作分配给你的各个 CLI，优先使用最早重置的额度。</translation>
    </message>
    <message>
        <source>Stale</source>
        <translation>已过时</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>启动</translation>
    </message>
    <message>
        <source>Start loop</source>
        <translation>启动循环</translation>
    </message>
    <message>
        <source>Start no stage after</source>
        <translation>此时间后不再开始新阶段</translation>
    </message>
    <message>
        <source>Start the 14-day trial</source>
        <translation>开始 14 天试用</translation>
    </message>
    <message>
        <source>Start the loop of %1</source>
        <translation>启动 %1 的循环</translation>
    </message>
    <message>
        <source>Start the loop, or drop a card here to work on it.</source>
        <translation>启动循环，或把卡片拖到这里自己处理。</translation>
    </message>
    <message>
        <source>Start the timer</source>
        <translation>开始计时</translation>
    </message>
    <message>
        <source>Start without</source>
        <translation>跳过并启动</translation>
    </message>
    <message>
        <source>Start without checks</source>
        <translation>不带检查启动</translation>
    </message>
    <message>
        <source>Started</source>
        <translation>开始时间</translation>
    </message>
    <message>
        <source>State</source>
        <translation>状态</translation>
    </message>
    <message>
        <source>State for Blocked</source>
        <translation>“受阻”对应的状态</translation>
    </message>
    <message>
        <source>State for In Progress</source>
        <translation>“In Progress”对应的状态</translation>
    </message>
    <message>
        <source>State for Ready</source>
        <translation>“Ready”对应的状态</translation>
    </message>
    <message>
        <source>State for Verify</source>
        <translation>“Verify”对应的状态</translation>
    </message>
    <message>
        <source>Status</source>
        <translation>状态</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Stop all loops</source>
        <translation>停止所有循环</translation>
    </message>
    <message>
        <source>Stop and delete</source>
        <translation>停止并删除</translation>
    </message>
    <message>
        <source>Stop and leave</source>
        <translation>停止并离开</translation>
    </message>
    <message>
        <source>Stop and quit</source>
        <translation>停止并退出</translation>
    </message>
    <message>
        <source>Stop now</source>
        <translation>立即停止</translation>
    </message>
    <message>
        <source>Stop the loop of %1</source>
        <translation>停止 %1 的循环</translation>
    </message>
    <message>
        <source>Stop the timer</source>
        <translation>停止计时</translation>
    </message>
    <message>
        <source>Stop the timer of %1</source>
        <translation>停止%1的计时</translation>
    </message>
    <message>
        <source>Stop this card</source>
        <translation>停止此卡片</translation>
    </message>
    <message>
        <source>Stop time</source>
        <translation>停止时间</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>Stopping</source>
        <translation>正在停止</translation>
    </message>
    <message>
        <source>Suggestions (Down)</source>
        <translation>建议（向下键）</translation>
    </message>
    <message>
        <source>Switch board; this is %1</source>
        <translation>切换看板，当前为 %1</translation>
    </message>
    <message>
        <source>Sync now</source>
        <translation>立即同步</translation>
    </message>
    <message>
        <source>Sync the links</source>
        <translation>同步关联</translation>
    </message>
    <message>
        <source>Syncing…</source>
        <translation>正在同步…</translation>
    </message>
    <message>
        <source>Take %1 off the Portfolio</source>
        <translation>从总览中移除 %1</translation>
    </message>
    <message>
        <source>Take the card from its holder?</source>
        <translation>从持有者手中收回卡片？</translation>
    </message>
    <message>
        <source>Take theirs</source>
        <translation>采用对方的</translation>
    </message>
    <message>
        <source>Tell each waiting ticket its place in the queue</source>
        <translation>告知每个等待中的工单它在队列中的位置</translation>
    </message>
    <message>
        <source>Tell the agent how to go on</source>
        <translation>告诉智能体如何继续</translation>
    </message>
    <message>
        <source>Test</source>
        <translation>测试</translation>
    </message>
    <message>
        <source>Test connection</source>
        <translation>测试连接</translation>
    </message>
    <message>
        <source>Test sends no prompt, so it spends no credits.</source>
        <translation>测试不发送提示词，因此不消耗额度。</translation>
    </message>
    <message>
        <source>Testing…</source>
        <translation>正在测试…</translation>
    </message>
    <message>
        <source>Tests that no longer run</source>
        <translation>不再运行的测试</translation>
    </message>
    <message>
        <source>Tests that show nothing</source>
        <translation>说明不了问题的测试</translation>
    </message>
    <message>
        <source>Text</source>
        <translation>文本</translation>
    </message>
    <message>
        <source>That card is no longer on the board.</source>
        <translation>该卡片已不在看板上。</translation>
    </message>
    <message>
        <source>That is usual for a refactoring, docs or a new version number.</source>
        <translation>对于重构、文档或版本号更新，这很正常。</translation>
    </message>
    <message>
        <source>That loop has been asked to stop.</source>
        <translation>已要求该循环停止。</translation>
    </message>
    <message>
        <source>That version of the plan has not been saved.</source>
        <translation>这一版计划尚未保存。</translation>
    </message>
    <message>
        <source>That was on the work merged with %1.</source>
        <translation>这是与 %1 合并后的结果。</translation>
    </message>
    <message>
        <source>The CLIs on this computer, and your own commands. You sign in to each in a terminal.</source>
        <translation>这台电脑上的 CLI，以及你自己的命令。请在终端中分别登录。</translation>
    </message>
    <message>
        <source>The Portfolio is in the top bar, beside Insights.</source>
        <translation>“总览”在顶栏中，位于“洞察”旁边。</translation>
    </message>
    <message>
        <source>The agent is splitting the text. This can take a few minutes…</source>
        <translation>智能体正在拆分文本，可能需要几分钟…</translation>
    </message>
    <message>
        <source>The agent&apos;s output appears here.</source>
        <translation>智能体的输出会显示在这里。</translation>
    </message>
    <message>
        <source>The app runs them when an agent has finished.</source>
        <translation>智能体完成后，应用会运行检查。</translation>
    </message>
    <message>
        <source>The app would run these itself after each agent&apos;s work. They are saved in .mwnn/verification.json.</source>
        <translation>每次智能体完成工作后，应用会自行运行这些命令。它们保存在 .mwnn/verification.json 中。</translation>
    </message>
    <message>
        <source>The base&apos;s versions of these fail on the new code.</source>
        <translation>这些测试在基准中的版本在新代码上失败。</translation>
    </message>
    <message>
        <source>The board has uncommitted changes.</source>
        <translation>看板有未提交的改动。</translation>
    </message>
    <message>
        <source>The board in the past</source>
        <translation>过去的看板</translation>
    </message>
    <message>
        <source>The board is committed once the card that is landing has landed.</source>
        <translation>正在合入的卡片完成后，将提交看板。</translation>
    </message>
    <message>
        <source>The board&apos;s own</source>
        <translation>看板已有的</translation>
    </message>
    <message>
        <source>The board, the loop, checks and Insights are free. Pro adds the Portfolio and its reports.</source>
        <translation>看板、循环、检查和洞察均免费。Pro 另有总览及其报表。</translation>
    </message>
    <message>
        <source>The card is merged.</source>
        <translation>卡片已合并。</translation>
    </message>
    <message>
        <source>The card&apos;s branch and worktree go back to it. You can return to what came later.</source>
        <translation>卡片的分支和工作树将回到该提交。之后的内容仍可找回。</translation>
    </message>
    <message>
        <source>The card&apos;s worktree is not on this machine.</source>
        <translation>此卡片的工作树不在这台电脑上。</translation>
    </message>
    <message>
        <source>The cards in each column at the end of each day.</source>
        <translation>每天结束时各列的卡片数。</translation>
    </message>
    <message>
        <source>The cards to import</source>
        <translation>要导入的卡片</translation>
    </message>
    <message>
        <source>The check profile has changed</source>
        <translation>检查配置已更改</translation>
    </message>
    <message>
        <source>The checks notice when a worktree&apos;s code is broken.</source>
        <translation>工作树的代码被破坏时，检查能够发现。</translation>
    </message>
    <message>
        <source>The checks still run, and the timeline records that you overrode them.</source>
        <translation>检查仍会运行，时间线会记录你跳过了检查结果。</translation>
    </message>
    <message>
        <source>The checks&apos; result is stale</source>
        <translation>检查结果已过时</translation>
    </message>
    <message>
        <source>The command that runs the tests</source>
        <translation>运行测试的命令</translation>
    </message>
    <message>
        <source>The conflicts are marked in the files under %1. Resolve them, then accept the card again.</source>
        <translation>冲突已在 %1 下的文件中标出。请解决后再次接受卡片。</translation>
    </message>
    <message>
        <source>The criterion, word for word</source>
        <translation>标准原文，一字不差</translation>
    </message>
    <message>
        <source>The demo needs no account.</source>
        <translation>演示无需账户。</translation>
    </message>
    <message>
        <source>The dispatches, in order</source>
        <translation>各次派发，按顺序排列</translation>
    </message>
    <message>
        <source>The figures follow when the server is back.</source>
        <translation>服务器恢复后会显示最新数据。</translation>
    </message>
    <message>
        <source>The first %1 are shown.</source>
        <translation>仅显示前 %1 项。</translation>
    </message>
    <message>
        <source>The key stays in your keyring, and goes only to Polar, which sells it. No board is sent.</source>
        <translation>密钥保存在你的密钥环中，只会发送给销售方 Polar。不会发送任何看板内容。</translation>
    </message>
    <message>
        <source>The language of the window. Commands and the board&apos;s files stay in English.</source>
        <translation>窗口的语言。命令和看板文件仍使用英文。</translation>
    </message>
    <message>
        <source>The last run was cut off. See the timeline of its %1.</source>
        <translation>上次运行被中断。请查看其中 %1的时间线。</translation>
    </message>
    <message>
        <source>The loop brings no card into a column that is at its WIP limit. While Ready is under its minimum, the loop defines and triages before it builds.</source>
        <translation>一列达到在制品上限后，循环不再向其中移入卡片。就绪列低于下限时，循环会先定义和分诊，再实现。</translation>
    </message>
    <message>
        <source>The loop goes on</source>
        <translation>循环仍在继续</translation>
    </message>
    <message>
        <source>The loop has not run an agent yet.</source>
        <translation>循环还没有运行过智能体。</translation>
    </message>
    <message>
        <source>The loop has run since you were last here.</source>
        <translation>你上次离开后，循环运行过。</translation>
    </message>
    <message>
        <source>The loop is running with another kind of agent. Run the card when it has ended.</source>
        <translation>循环正在使用另一类智能体运行。请在它结束后再运行此卡片。</translation>
    </message>
    <message>
        <source>The loop is running. Its agents will be stopped, and each card gets a handoff.</source>
        <translation>循环正在运行。其智能体将被停止，每张卡片都会得到一份交接。</translation>
    </message>
    <message>
        <source>The loop is stopping. Start again when it has ended.</source>
        <translation>循环正在停止。请在它结束后再启动。</translation>
    </message>
    <message>
        <source>The loop&apos;s own agent</source>
        <translation>循环自身的智能体</translation>
    </message>
    <message>
        <source>The person or machine that will use it</source>
        <translation>使用它的人或机器</translation>
    </message>
    <message>
        <source>The person&apos;s name</source>
        <translation>姓名</translation>
    </message>
    <message>
        <source>The project has no checks, so an agent&apos;s “done” is only its word.</source>
        <translation>项目没有检查，因此智能体所说的“完成”只是它的一面之词。</translation>
    </message>
    <message>
        <source>The project&apos;s folder here. Only agents need it</source>
        <translation>项目在本机的文件夹。只有智能体需要</translation>
    </message>
    <message>
        <source>The project&apos;s plan</source>
        <translation>项目计划</translation>
    </message>
    <message>
        <source>The project&apos;s plan…</source>
        <translation>项目计划…</translation>
    </message>
    <message>
        <source>The project, or its backlog folder</source>
        <translation>项目文件夹，或其中的 backlog 文件夹</translation>
    </message>
    <message>
        <source>The prompt is on the clipboard. The loop waits for the result on the card.</source>
        <translation>提示词已复制到剪贴板。循环正等待结果出现在卡片上。</translation>
    </message>
    <message>
        <source>The proof must show more now than when the checks ran.</source>
        <translation>与运行检查时相比，现在需要证实的内容更多了。</translation>
    </message>
    <message>
        <source>The rest is too long to show here.</source>
        <translation>其余内容太长，无法在此显示。</translation>
    </message>
    <message>
        <source>The same as the system</source>
        <translation>跟随系统</translation>
    </message>
    <message>
        <source>The server has no project yet. Add one under Manage.</source>
        <translation>服务器上还没有项目。请在“管理”中添加。</translation>
    </message>
    <message>
        <source>The steps. Markdown works.</source>
        <translation>各个步骤。支持 Markdown。</translation>
    </message>
    <message>
        <source>The tasks of its ov-kanban boards become cards, and the results go back.</source>
        <translation>其 ov-kanban 看板上的任务会成为卡片，结果会发回。</translation>
    </message>
    <message>
        <source>The ticket waits to be made. %1</source>
        <translation>工单等待创建。%1</translation>
    </message>
    <message>
        <source>The tickets that are assigned to you become cards, and the results go back.</source>
        <translation>分配给你的工单会成为卡片，结果会发回。</translation>
    </message>
    <message>
        <source>The time ran out before every line was tried.</source>
        <translation>时间已用完，尚有代码行未试验。</translation>
    </message>
    <message>
        <source>The token reaches no project yet.</source>
        <translation>该令牌还不能访问任何项目。</translation>
    </message>
    <message>
        <source>The worktree is back, with its work.</source>
        <translation>工作树及其中的工作已恢复。</translation>
    </message>
    <message>
        <source>Theirs</source>
        <translation>对方</translation>
    </message>
    <message>
        <source>Theirs: %1</source>
        <translation>对方的：%1</translation>
    </message>
    <message>
        <source>There is no brief yet. Each run leaves one.</source>
        <translation>还没有简报。每次运行都会留下一份。</translation>
    </message>
    <message>
        <source>There is no folder %1.</source>
        <translation>文件夹 %1 不存在。</translation>
    </message>
    <message>
        <source>There is no other card.</source>
        <translation>没有其他卡片。</translation>
    </message>
    <message>
        <source>There is no transcript: the agent printed nothing, ran elsewhere, or long ago.</source>
        <translation>没有运行记录：智能体没有输出、在别处运行，或时间太久。</translation>
    </message>
    <message>
        <source>There is none. A card gets one when an agent begins to build it.</source>
        <translation>暂无工作树。智能体开始实现卡片时，卡片才会有工作树。</translation>
    </message>
    <message>
        <source>There is nothing in it to import.</source>
        <translation>其中没有可导入的内容。</translation>
    </message>
    <message>
        <source>There is nothing to dispatch. Add a card, or assign one to AI.</source>
        <translation>没有可派发的工作。请添加卡片，或把卡片指派给 AI。</translation>
    </message>
    <message>
        <source>There is nothing to redo.</source>
        <translation>没有可重做的操作。</translation>
    </message>
    <message>
        <source>There is nothing to undo.</source>
        <translation>没有可撤销的操作。</translation>
    </message>
    <message>
        <source>These win at every stage. Grey values are what its implementation would inherit.</source>
        <translation>这些值在每个阶段都优先。灰色的值是其实现阶段会继承的值。</translation>
    </message>
    <message>
        <source>They come from the board&apos;s files, and run under your account. Each is asked for once.</source>
        <translation>它们来自看板的文件，并以你的账户运行。每条命令只询问一次。</translation>
    </message>
    <message>
        <source>They fail on the base too, and do not count.</source>
        <translation>它们在基准上同样失败，不计在内。</translation>
    </message>
    <message>
        <source>They may be deleted, skipped or expect something else.</source>
        <translation>可以删除、跳过它们，或改变其预期。</translation>
    </message>
    <message>
        <source>They noticed each small change there.</source>
        <translation>在那里做的每个小改动都被测试发现了。</translation>
    </message>
    <message>
        <source>They pass once the card&apos;s new names exist, whatever is behind them.</source>
        <translation>只要卡片新增的名称存在，无论如何实现，它们都会通过。</translation>
    </message>
    <message>
        <source>They run under your account. What you approve is saved for this board only.</source>
        <translation>它们以你的账户运行。你批准的内容只为此看板保存。</translation>
    </message>
    <message>
        <source>This CLI takes no thinking level: its effort is part of the model&apos;s name.</source>
        <translation>此 CLI 不接受思考级别：思考强度包含在模型名称中。</translation>
    </message>
    <message>
        <source>This board</source>
        <translation>此看板</translation>
    </message>
    <message>
        <source>This board has a link of that name already.</source>
        <translation>此看板已有同名关联。</translation>
    </message>
    <message>
        <source>This board has no link.</source>
        <translation>此看板没有关联。</translation>
    </message>
    <message>
        <source>This card is gone</source>
        <translation>此卡片已不存在</translation>
    </message>
    <message>
        <source>This card&apos;s models</source>
        <translation>此卡片的模型</translation>
    </message>
    <message>
        <source>This goes to the agent, in the conversation that did the work.</source>
        <translation>这些内容会在完成该工作的对话中发给智能体。</translation>
    </message>
    <message>
        <source>This is a real project and a real loop. Only the agent is a script, not an AI.</source>
        <translation>这是真实的项目和真实的循环。只是智能体是一个脚本，而不是 AI。</translation>
    </message>
    <message>
        <source>This is the order if every stage goes well and triage chooses AI.</source>
        <translation>若每个阶段都顺利且分诊选择 AI，将按此顺序进行。</translation>
    </message>
    <message>
        <source>This project</source>
        <translation>此项目</translation>
    </message>
    <message>
        <source>This project has MWNN Kanban settings in .vscode/settings.json.</source>
        <translation>此项目的 .vscode/settings.json 中有 MWNN Kanban 的设置。</translation>
    </message>
    <message>
        <source>This project is not set up for agents yet.</source>
        <translation>此项目尚未为智能体配置好。</translation>
    </message>
    <message>
        <source>This pushes the card&apos;s branch to the remote, and asks to merge it into %1.</source>
        <translation>这会把卡片的分支推送到远程仓库，并请求将其合并到 %1。</translation>
    </message>
    <message>
        <source>This run left no card for you.</source>
        <translation>这次运行没有留下需要你处理的卡片。</translation>
    </message>
    <message>
        <source>Those cards have been imported already.</source>
        <translation>这些卡片已经导入过了。</translation>
    </message>
    <message>
        <source>Throughput</source>
        <translation>吞吐量</translation>
    </message>
    <message>
        <source>Tick the box, or name states that exist. Then press %1 again.</source>
        <translation>请勾选此框，或填写已有的状态，然后再按一次“%1”。</translation>
    </message>
    <message>
        <source>Tick what it may reach.</source>
        <translation>请勾选它可以访问的范围。</translation>
    </message>
    <message>
        <source>Time</source>
        <translation>时间</translation>
    </message>
    <message>
        <source>Time for each board</source>
        <translation>各看板用时</translation>
    </message>
    <message>
        <source>Time for each card</source>
        <translation>各卡片用时</translation>
    </message>
    <message>
        <source>Timeline</source>
        <translation>时间线</translation>
    </message>
    <message>
        <source>Title</source>
        <translation>标题</translation>
    </message>
    <message>
        <source>Title, then Enter</source>
        <translation>输入标题后按回车</translation>
    </message>
    <message>
        <source>To be checked by %1</source>
        <translation>将由 %1 检查</translation>
    </message>
    <message>
        <source>Token</source>
        <translation>令牌</translation>
    </message>
    <message>
        <source>Tokens</source>
        <translation>令牌</translation>
    </message>
    <message>
        <source>Too little history. This needs %1 cards that were started and finished.</source>
        <translation>历史数据太少。需要 %1 张开始过且已完成的卡片。</translation>
    </message>
    <message>
        <source>Too little history. This needs %1 days, and a finished card.</source>
        <translation>历史数据太少。需要 %1 天和一张已完成的卡片。</translation>
    </message>
    <message>
        <source>Too little history. This needs %1 days.</source>
        <translation>历史数据太少。需要 %1 天。</translation>
    </message>
    <message>
        <source>Too little history. This needs %1 whole days, and %2 finished cards.</source>
        <translation>历史数据太少。需要 %1 个整天和 %2 张已完成的卡片。</translation>
    </message>
    <message>
        <source>Took %1, and was finished on %2.</source>
        <translation>用时 %1，于 %2完成。</translation>
    </message>
    <message>
        <source>Total</source>
        <translation>合计</translation>
    </message>
    <message>
        <source>Transcript</source>
        <translation>运行记录</translation>
    </message>
    <message>
        <source>Triaged</source>
        <translation>已分诊</translation>
    </message>
    <message>
        <source>Try again</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>Try the demo</source>
        <translation>试用演示</translation>
    </message>
    <message>
        <source>Type the name of a board.</source>
        <translation>请输入看板名称。</translation>
    </message>
    <message>
        <source>Type to narrow the list</source>
        <translation>输入以缩小范围</translation>
    </message>
    <message>
        <source>Undid %1.</source>
        <translation>已撤销：%1。</translation>
    </message>
    <message>
        <source>Undo</source>
        <translation>撤销</translation>
    </message>
    <message>
        <source>Unknown</source>
        <translation>未知</translation>
    </message>
    <message>
        <source>Unknown. %1</source>
        <translation>未知。%1</translation>
    </message>
    <message>
        <source>Until %1</source>
        <translation>有效期至 %1</translation>
    </message>
    <message>
        <source>Until you approve it, no card counts as proven by it.</source>
        <translation>在你批准之前，任何卡片都不算被它证实。</translation>
    </message>
    <message>
        <source>Up to 100 for each board.</source>
        <translation>每个看板最多显示 100 次。</translation>
    </message>
    <message>
        <source>Updated</source>
        <translation>更新时间</translation>
    </message>
    <message>
        <source>Updates</source>
        <translation>更新</translation>
    </message>
    <message>
        <source>Usage Orchestrator</source>
        <translation>用量调度器</translation>
    </message>
    <message>
        <source>User</source>
        <translation>用户</translation>
    </message>
    <message>
        <source>Verified</source>
        <translation>已验证</translation>
    </message>
    <message>
        <source>Verify: waits for review</source>
        <translation>验证：等待审阅</translation>
    </message>
    <message>
        <source>Version</source>
        <translation>版本</translation>
    </message>
    <message>
        <source>Version %1 of %2</source>
        <translation>第 %1 版，共 %2 版</translation>
    </message>
    <message>
        <source>Version %1: %2</source>
        <translation>第 %1 版：%2</translation>
    </message>
    <message>
        <source>WIP limit</source>
        <translation>在制品上限</translation>
    </message>
    <message>
        <source>WIP limit %1: the loop brings no card here while it is reached.</source>
        <translation>在制品上限为 %1：达到上限时，循环不再移入卡片。</translation>
    </message>
    <message>
        <source>Wait for another card…</source>
        <translation>等待另一张卡片…</translation>
    </message>
    <message>
        <source>Waiting for a person</source>
        <translation>等待人工处理</translation>
    </message>
    <message>
        <source>Waiting for a reset</source>
        <translation>等待额度重置</translation>
    </message>
    <message>
        <source>Waiting for the keyring or the license server…</source>
        <translation>正在等待密钥环或许可证服务器…</translation>
    </message>
    <message>
        <source>Waiting to be sent: %1</source>
        <translation>等待发送：%1</translation>
    </message>
    <message>
        <source>Waits</source>
        <translation>等待</translation>
    </message>
    <message>
        <source>Waits for</source>
        <translation>等待</translation>
    </message>
    <message>
        <source>Waits for %1</source>
        <translation>等待 %1</translation>
    </message>
    <message>
        <source>Warning</source>
        <translation>警告</translation>
    </message>
    <message>
        <source>What a run may spend, and what it does when an attempt does not finish.</source>
        <translation>一次运行可以消耗多少，以及尝试未完成时怎么办。</translation>
    </message>
    <message>
        <source>What comes next?</source>
        <translation>接下来做什么？</translation>
    </message>
    <message>
        <source>What does %1 wait for?</source>
        <translation>%1要等待哪张卡片？</translation>
    </message>
    <message>
        <source>What is done?</source>
        <translation>完成了什么？</translation>
    </message>
    <message>
        <source>What is wanted, and why? Markdown works.</source>
        <translation>要做什么，为什么？支持 Markdown。</translation>
    </message>
    <message>
        <source>What proves what</source>
        <translation>各标准由什么证实</translation>
    </message>
    <message>
        <source>What should change here?</source>
        <translation>这里应该怎么改？</translation>
    </message>
    <message>
        <source>What should the agent change?</source>
        <translation>智能体应该修改什么？</translation>
    </message>
    <message>
        <source>What the app runs to prove the work. The commands are the board&apos;s; saving approves them.</source>
        <translation>应用为证实工作而运行的命令。命令属于看板，保存即表示批准。</translation>
    </message>
    <message>
        <source>What the proof need not show</source>
        <translation>证实时无需体现的内容</translation>
    </message>
    <message>
        <source>What you typed in %1 has not been saved or sent.</source>
        <translation>你在%1中输入的内容尚未保存或发送。</translation>
    </message>
    <message>
        <source>What you typed is not saved yet. %1</source>
        <translation>你输入的内容尚未保存。%1</translation>
    </message>
    <message>
        <source>Where does the ticket go?</source>
        <translation>工单创建在哪里？</translation>
    </message>
    <message>
        <source>Where its cards go</source>
        <translation>其中卡片的去向</translation>
    </message>
    <message>
        <source>Which agent does the work?</source>
        <translation>由哪个智能体来做？</translation>
    </message>
    <message>
        <source>Which run</source>
        <translation>哪次运行</translation>
    </message>
    <message>
        <source>Who does the work, and what a person looks at. A board&apos;s values win over yours.</source>
        <translation>由谁来做，以及哪些要人来看。看板的值优先于你的值。</translation>
    </message>
    <message>
        <source>Why?</source>
        <translation>原因是什么？</translation>
    </message>
    <message>
        <source>With http:// the token crosses the network in the clear.</source>
        <translation>使用 http:// 时，令牌会以明文在网络上传输。</translation>
    </message>
    <message>
        <source>With the chat agent, you take each prompt to a chat of your own.</source>
        <translation>使用 chat 智能体时，由你把每条提示词拿到自己的对话中。</translation>
    </message>
    <message>
        <source>With your %1 on lines, this goes to the agent, in the conversation that did the work.</source>
        <translation>这些内容会连同你的 %1，在完成该工作的对话中发给智能体。</translation>
    </message>
    <message>
        <source>Working out the run…</source>
        <translation>正在推算这次运行…</translation>
    </message>
    <message>
        <source>Workspace</source>
        <translation>工作区</translation>
    </message>
    <message>
        <source>Worktrees</source>
        <translation>工作树</translation>
    </message>
    <message>
        <source>Worktrees…</source>
        <translation>工作树…</translation>
    </message>
    <message>
        <source>Write a handoff</source>
        <translation>写交接</translation>
    </message>
    <message>
        <source>Write a plan</source>
        <translation>写计划</translation>
    </message>
    <message>
        <source>Write cards in the evening. Review your agents&apos; work in the morning.</source>
        <translation>晚上写卡片，早上审阅智能体的成果。</translation>
    </message>
    <message>
        <source>Write the criterion first.</source>
        <translation>请先写下标准。</translation>
    </message>
    <message>
        <source>Write the next version</source>
        <translation>写下一版</translation>
    </message>
    <message>
        <source>Write them</source>
        <translation>自己编写</translation>
    </message>
    <message>
        <source>Yesterday %1</source>
        <translation>昨天 %1</translation>
    </message>
    <message>
        <source>You get each prompt, and the loop waits for the result on the card.</source>
        <translation>每条提示词都交给你，循环等待结果出现在卡片上。</translation>
    </message>
    <message>
        <source>Your answer</source>
        <translation>你的回答</translation>
    </message>
    <message>
        <source>Your clone</source>
        <translation>你的克隆</translation>
    </message>
    <message>
        <source>a card</source>
        <translation>某张卡片</translation>
    </message>
    <message>
        <source>a person</source>
        <translation>人工</translation>
    </message>
    <message>
        <source>accepting %1</source>
        <translation>接受%1</translation>
    </message>
    <message>
        <source>adding %1</source>
        <translation>添加%1</translation>
    </message>
    <message>
        <source>adding a column</source>
        <translation>添加列</translation>
    </message>
    <message>
        <source>adding a criterion</source>
        <translation>添加标准</translation>
    </message>
    <message>
        <source>assigning %1</source>
        <translation>指派%1</translation>
    </message>
    <message>
        <source>assigning to AI</source>
        <translation>指派给 AI</translation>
    </message>
    <message>
        <source>broken before</source>
        <translation>此前已失败</translation>
    </message>
    <message>
        <source>cancelling a card</source>
        <translation>取消卡片</translation>
    </message>
    <message>
        <source>d MMM</source>
        <translation>M月d日</translation>
    </message>
    <message>
        <source>d MMM yyyy</source>
        <translation>yyyy年M月d日</translation>
    </message>
    <message>
        <source>deleting %1</source>
        <translation>删除%1</translation>
    </message>
    <message>
        <source>dismissing a warning</source>
        <translation>忽略警告</translation>
    </message>
    <message>
        <source>duplicating %1</source>
        <translation>复制%1</translation>
    </message>
    <message>
        <source>failing</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>flaky</source>
        <translation>不稳定</translation>
    </message>
    <message>
        <source>its base</source>
        <translation>其基准</translation>
    </message>
    <message>
        <source>min %1</source>
        <translation>下限 %1</translation>
    </message>
    <message>
        <source>model, thinking</source>
        <translation>模型、思考级别</translation>
    </message>
    <message>
        <source>moving %1</source>
        <translation>移动%1</translation>
    </message>
    <message>
        <source>newly passing</source>
        <translation>新通过</translation>
    </message>
    <message>
        <source>no check</source>
        <translation>无检查</translation>
    </message>
    <message>
        <source>not applied</source>
        <translation>不适用</translation>
    </message>
    <message>
        <source>now</source>
        <translation>刚刚</translation>
    </message>
    <message>
        <source>owner/project, or its address</source>
        <translation>owner/project，或仓库地址</translation>
    </message>
    <message>
        <source>passing</source>
        <translation>通过</translation>
    </message>
    <message>
        <source>restoring a card</source>
        <translation>恢复卡片</translation>
    </message>
    <message>
        <source>sending %1 back</source>
        <translation>退回%1</translation>
    </message>
    <message>
        <source>still passing</source>
        <translation>仍然通过</translation>
    </message>
    <message>
        <source>the answer</source>
        <translation>回答</translation>
    </message>
    <message>
        <source>the card&apos;s models</source>
        <translation>修改卡片的模型</translation>
    </message>
    <message>
        <source>the change to %1</source>
        <translation>修改%1</translation>
    </message>
    <message>
        <source>the change to the criterion</source>
        <translation>修改标准</translation>
    </message>
    <message>
        <source>the change to the description</source>
        <translation>修改描述</translation>
    </message>
    <message>
        <source>the change to the title</source>
        <translation>修改标题</translation>
    </message>
    <message>
        <source>the dependencies of %1</source>
        <translation>修改%1的依赖</translation>
    </message>
    <message>
        <source>the first %1 are shown</source>
        <translation>仅显示前 %1 张</translation>
    </message>
    <message>
        <source>the handoff</source>
        <translation>写交接</translation>
    </message>
    <message>
        <source>the import</source>
        <translation>导入</translation>
    </message>
    <message>
        <source>the labels of %1</source>
        <translation>修改%1的标签</translation>
    </message>
    <message>
        <source>the note</source>
        <translation>添加备注</translation>
    </message>
    <message>
        <source>the priority of %1</source>
        <translation>修改%1的优先级</translation>
    </message>
    <message>
        <source>this board overrides it</source>
        <translation>已被此看板覆盖</translation>
    </message>
    <message>
        <source>tree %1</source>
        <translation>树 %1</translation>
    </message>
    <message>
        <source>until %1</source>
        <translation>直到 %1</translation>
    </message>
    <message>
        <source>“%1” also changes %2.</source>
        <translation>“%1”也改动了 %2。</translation>
    </message>
    <message>
        <source>… earlier output is in the transcript&apos;s file</source>
        <translation>… 更早的输出在运行记录文件中</translation>
    </message>
    <message>
        <source>■ Stop loop</source>
        <translation>■ 停止循环</translation>
    </message>
    <message>
        <source>● Found</source>
        <translation>● 已找到</translation>
    </message>
</context>
</TS>
