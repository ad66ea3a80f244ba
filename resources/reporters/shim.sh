# The middle of every shim. The app writes the kanban_ variables above it, and the program's start below.

# The shims leave the PATH, or a version manager that looks there for the program would start this again.
kanban_rest=$PATH:
kanban_path=
while [ -n "$kanban_rest" ]; do
  kanban_folder=${kanban_rest%%:*}
  kanban_rest=${kanban_rest#*:}
  [ "$kanban_folder" = "$kanban_shims" ] || kanban_path=$kanban_path:$kanban_folder
done
PATH=${kanban_path#:}

case $PYTHONPATH in
  "$kanban_python_path" | "$kanban_python_path":*) ;;
  *) export PYTHONPATH="$kanban_python_path${PYTHONPATH:+:$PYTHONPATH}" ;;
esac
case $NODE_OPTIONS in
  *"$kanban_node_option"*) ;;
  *) export NODE_OPTIONS="$kanban_node_option${NODE_OPTIONS:+ $NODE_OPTIONS}" ;;
esac
