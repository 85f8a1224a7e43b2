// The options of the operator compiler, which Foothill only stores and returns.
#include <array>
#include <mutex>
#include <string>

#include "acl/acl_op_compiler.h"
#include "base/boundary.h"
#include "base/fork.h"

using namespace foothill;

namespace {

constinit ForkSafe<std::mutex> options_mutex;

// Under the lock.
std::string& compile_option(const aclCompileOpt& opt) {
  static auto& options = *[] {
    auto* defaults = new std::array<std::string, ACL_OP_DEBUG_OPTION + 1>;
    (*defaults)[ACL_OP_JIT_COMPILE] = "disable";
    return defaults;
  }();
  const int number = enum_value(opt);
  if (number < 0 || number > ACL_OP_DEBUG_OPTION) {
    fail(ACL_ERROR_INVALID_PARAM, "opt is {}; pass an aclCompileOpt", number);
  }
  return options[number];
}

}  // namespace

aclError aclSetCompileopt(aclCompileOpt opt, const char* value) {
  return guarded(__func__, [&] {
    const std::lock_guard lock(options_mutex);
    compile_option(opt) = &required("value", value);
  });
}

size_t aclGetCompileoptSize(aclCompileOpt opt) {
  size_t size = 0;
  guarded(__func__, [&] {
    const std::lock_guard lock(options_mutex);
    size = compile_option(opt).size() + 1;
  });
  return size;
}

aclError aclGetCompileopt(aclCompileOpt opt, char* value, size_t length) {
  return guarded(__func__, [&] {
    const std::lock_guard lock(options_mutex);
    const std::string& text = compile_option(opt);
    if (length <= text.size())
      fail(ACL_ERROR_INVALID_PARAM, "length is {}; pass at least {}", length, text.size() + 1);
    std::copy_n(text.c_str(), text.size() + 1, &required("value", value));
  });
}
