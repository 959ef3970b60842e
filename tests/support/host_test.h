#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/errors.h"
#include "support/shell.h"

namespace replay::test {

using testing::AllOf;
using testing::HasSubstr;

/// A folder to type commands in.
class HostTest : public testing::Test {
 protected:
  Ran run(const std::string& command) { return shell(folder, command); }
  std::string must(const std::string& command) { return mustRun(folder, command); }

  /// What a command says that has to end with status 2.
  std::string refusalOf(const std::string& command) {
    const Ran ran = run(command);
    EXPECT_EQ(ran.status, 2) << command;
    return ran.out + ran.err;
  }

  TempFolder folder;
};

}  // namespace replay::test
