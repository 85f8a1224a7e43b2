# Source this file to build and run against the Foothill tree that it lies in.

if [ -n "${BASH_VERSION-}" ]; then
  eval 'foothill_script=${BASH_SOURCE[0]}'
elif [ -n "${ZSH_VERSION-}" ]; then
  eval 'foothill_script=${(%):-%x}'
else
  # A plain POSIX shell does not say which file it is reading, but it has that file open.
  foothill_script=
  for foothill_file in /proc/self/fd/*; do
    foothill_file=$(readlink "/proc/$$/fd/${foothill_file##*/}") || continue
    case $foothill_file in */set_env.sh) [ -e "${foothill_file%/*}/lib64/libascendcl.so" ] &&
      foothill_script=$foothill_file ;;
    esac
  done
fi

if [ -z "$foothill_script" ]; then
  echo "set_env.sh: cannot tell where this file is; source it from bash or zsh" >&2
  return 1
fi

ASCEND_HOME_PATH=$(dirname "$(readlink -f "$foothill_script")")
ASCEND_TOOLKIT_HOME=$ASCEND_HOME_PATH
ASCEND_OPP_PATH=$ASCEND_HOME_PATH/opp
export ASCEND_HOME_PATH ASCEND_TOOLKIT_HOME ASCEND_OPP_PATH

# After one error, torch-npu's task queue drops all later work.
export TASK_QUEUE_ENABLE="${TASK_QUEUE_ENABLE:-0}"

# Puts a folder first in a search path, unless it is first already.
foothill_prepend() {
  eval "foothill_path=\${$1-}"
  case $foothill_path in
    "$2" | "$2":*) ;;
    *) foothill_path=$2${foothill_path:+:$foothill_path} ;;
  esac
  export "$1=$foothill_path"
}

foothill_prepend PATH "$ASCEND_HOME_PATH/bin:$ASCEND_HOME_PATH/tools/profiler/bin"
foothill_prepend LD_LIBRARY_PATH "$ASCEND_HOME_PATH/lib64"
foothill_prepend PKG_CONFIG_PATH "$ASCEND_HOME_PATH/lib64/pkgconfig"
foothill_prepend CMAKE_PREFIX_PATH "$ASCEND_HOME_PATH"
foothill_prepend PYTHONPATH "$ASCEND_HOME_PATH/python/site-packages"

# If this is set, vLLM loads only the plug-ins that it lists.
case ,${VLLM_PLUGINS-}, in
  ,, | *,foothill,*) ;;
  *) export VLLM_PLUGINS="$VLLM_PLUGINS,foothill" ;;
esac

unset -f foothill_prepend
unset foothill_script foothill_file foothill_path
