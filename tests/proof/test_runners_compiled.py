import shutil

from tests.proof.watching import PATH, Project, files, needs

GO = {
    "go.mod": "module example.invalid/shop\n\ngo 1.19\n",
    "Makefile": "test:\n\tgo version\n\tgo test -vet=off -failfast ./...\n",
    "cart/cart_test.go": """
        package cart

        import ("os"; "strings"; "testing")

        func TestRows(t *testing.T) {
            t.Run("bad row", func(t *testing.T) { t.Error("bad sum") })
            t.Run("good row", func(t *testing.T) { t.Log("chatter") })
        }
        func TestSkipped(t *testing.T) { t.Skip("later") }
        func TestSeesNothingOfOurs(t *testing.T) {
            if strings.Contains(strings.Join(os.Environ(), " "), "app's scratch") { t.Fail() }
        }
        """,
    "broken/broken_test.go": 'package broken\nimport "testing"\nfunc TestIt(t *testing.T) { missing() }\n',
}


@needs("go", "make")
def test_go_behind_make(tmp_path):
    project = Project(tmp_path, GO)
    result = project.run("make test")
    assert result.outcomes == {
        "broken/broken_test.go": "failed",
        "cart::TestRows": "failed",
        "cart::TestRows/bad_row": "failed",
        "cart::TestRows/good_row": "passed",
        "cart::TestSkipped": "skipped",
        "cart::TestSeesNothingOfOurs": "passed",
    }
    assert result.code == 2
    assert result.report.is_complete
    assert result["broken/broken_test.go"].is_load_error
    assert "undefined: missing" in result["broken/broken_test.go"].message
    row = result["cart::TestRows/bad_row"]
    assert (row.file, row.family) == ("cart/cart_test.go", "cart::TestRows")
    assert "bad sum" in row.message
    assert "--- FAIL: TestRows/bad_row" in result.output
    assert '"Action"' not in result.output
    narrowed = project.run("go test -vet=off ./cart", result.only("cart::TestSeesNothingOfOurs"))
    assert (narrowed.code, narrowed.outcomes) == (0, {"cart::TestSeesNothingOfOurs": "passed"})


@needs("go")
def test_a_panic_leaves_gos_report_incomplete(tmp_path):
    tests = 'package a\nimport "testing"\nfunc TestA(*testing.T) { panic("boom") }\nfunc TestB(*testing.T){}'
    result = Project(tmp_path, {"go.mod": GO["go.mod"], "a_test.go": tests}).run("go test -vet=off -json")
    assert result.outcomes == {"TestA": "failed"}
    assert "boom" in result["TestA"].message
    assert not result.report.is_complete
    assert '"Action"' in result.output


def crate(name):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n'


RUST = {
    "Cargo.toml": '[workspace]\nmembers = ["cart", "till"]\nresolver = "2"\n',
    "cart/Cargo.toml": crate("cart"),
    "cart/src/lib.rs": """
        mod sums;
        /// ```
        /// cart::total();
        /// ```
        pub fn total() {}
        """,
    "cart/src/sums.rs": """
        #[cfg(test)]
        mod tests {
            #[test] fn fails() {
                println!("running 1 test\\ntest inner ... ok\\n\\ntest result: ok. 1 passed; 0 failed");
                panic!("bad sum");
            }
            #[test] #[ignore = "later"] fn ignored() {}
            #[test] #[should_panic] fn panics() { panic!() }
            #[test] fn is_noisy() { std::process::Command::new("echo").arg("noise").status().unwrap(); }
        }
        """,
    "till/Cargo.toml": crate("till"),
    "till/tests/it.rs": "#[test] fn works() {}",
}


@needs("cargo")
def test_cargo_goes_on_through_a_workspace(tmp_path):
    project = Project(tmp_path, RUST)
    result = project.run("true && cargo test -q --offline -- --test-threads 1")
    assert result.outcomes == {
        "cart/src/lib.rs::sums::tests::fails": "failed",
        "cart/src/lib.rs::sums::tests::ignored": "skipped",
        "cart/src/lib.rs::sums::tests::panics": "passed",
        "cart/src/lib.rs::sums::tests::is_noisy": "passed",
        "cart/src/lib.rs::total (doc test)": "passed",
        "till/tests/it.rs::works": "passed",
    }
    assert result.code == 101
    assert result.report.is_complete
    assert result["cart/src/lib.rs::sums::tests::fails"].file == "cart/src/sums.rs"
    assert "bad sum" in result["cart/src/lib.rs::sums::tests::fails"].message
    assert '"reason"' not in result.output

    one_file = project.run("cargo test --offline --workspace", files("till/tests/it.rs"))
    assert (one_file.code, one_file.outcomes) == (0, {"till/tests/it.rs::works": "passed"})
    one_test = project.run("cargo test --offline --lib", result.only("cart/src/lib.rs::sums::tests::panics"))
    assert (one_test.code, one_test.outcomes) == (0, {"cart/src/lib.rs::sums::tests::panics": "passed"})
    past_the_shim = project.run(f"cd cart && '{shutil.which('cargo', path=PATH)}' test --offline --lib")
    assert sorted(past_the_shim.outcomes.values()) == ["failed", "passed", "passed", "skipped"]

    project.write({"till/tests/it.rs": "#[test] fn works() { assert!(missing()) }"})
    broken = project.run("cargo test --offline")
    assert broken["till/tests/it.rs"].is_load_error
    assert "cannot find function `missing`" in broken.output
    assert not broken.report.is_complete
