#include "support/host_test.h"

namespace replay::test {
namespace {

using LargeState = HostTest;

TEST_F(LargeState, AnAnswerPastTheLimitOfALineIsBlamedOnTheLimit) {
  folder.write("game.sh", R"(
    read -r hello; echo '{"protocol":1,"name":"hoard"}'
    read -r start; echo '{"hash":"00"}'
    read -r step; echo '{"tick":0,"hash":"00"}'
    read -r save; printf '{"save":"'; head -c 410000000 /dev/zero)");
  EXPECT_THAT(refusalOf("replay record -o a.rply --ticks 1 --ai 0 --model 'exec:sh game.sh'"),
              AllOf(HasSubstr("limit of 384 MiB"), HasSubstr("compress it")));
  must("replay check a.rply");
}

}  // namespace
}  // namespace replay::test
