#include "trace/x86/instruction.h"

#include <gtest/gtest.h>

namespace replay::x86 {
namespace {

struct Store {
  std::string_view text;
  Buffer code;
  int size = 0;
  int displacement = 0;
};

TEST(Instruction, KnowsWhereEachKindOfStoreGoes) {
  const std::vector<Store> stores = {
      {"add dword [rdi-4], 5", {0x83, 0x47, 0xfc, 0x05}, 4, -4},
      {"mov word [r13+0], 1", {0x66, 0x41, 0xc7, 0x45, 0x00, 0x01, 0x00}, 2, 0},
      {"mov byte [rip+16], 1", {0xc6, 0x05, 0x10, 0, 0, 0, 0x01}, 1, 16},
      {"lock xadd [rax+rcx*8], rdx", {0xf0, 0x48, 0x0f, 0xc1, 0x14, 0xc8}, 8, 0},
      {"sete [rbx+1]", {0x0f, 0x94, 0x43, 0x01}, 1, 1},
      {"fstp tbyte [rdi]", {0xdb, 0x3f}, 10, 0},
      {"movsd [rdi+8], xmm0", {0xf2, 0x0f, 0x11, 0x47, 0x08}, 8, 8},
      {"pextrw [rdi], xmm0, 1", {0x66, 0x0f, 0x3a, 0x15, 0x07, 0x01}, 2, 0},
      {"vmovdqu [rdi+32], ymm0", {0xc5, 0xfe, 0x7f, 0x47, 0x20}, 32, 32},
      {"vmovdqu32 [rdi+64], zmm0", {0x62, 0xf1, 0x7e, 0x48, 0x7f, 0x47, 0x01}, 64, 64},
      {"vpmovdb [rdi+32], zmm0", {0x62, 0xf2, 0x7e, 0x48, 0x31, 0x47, 0x02}, 16, 32},
  };
  for (const Store& store : stores) {
    SCOPED_TRACE(store.text);
    const Instruction instruction = decode(store.code).value_or(Instruction());
    EXPECT_EQ(instruction.length, store.code.size());
    ASSERT_EQ(instruction.target, Instruction::Target::Memory);
    EXPECT_EQ(instruction.size, store.size);
    EXPECT_EQ(instruction.address->displacement, store.displacement);
    EXPECT_FALSE(decode(Bytes(store.code).first(store.code.size() - 1)));
  }
}

TEST(Instruction, TakesNoReadForAStore) {
  // cmp [rdi], eax; test byte [rdi], 1; movq xmm0, [rdi]; fld dword [rdi]; kmovw k1, [rdi]
  for (const Buffer& code : std::vector<Buffer>{{0x39, 0x07},
                                                {0xf6, 0x07, 0x01},
                                                {0xf3, 0x0f, 0x7e, 0x07},
                                                {0xd9, 0x07},
                                                {0xc5, 0xf8, 0x90, 0x0f}}) {
    const Instruction instruction = decode(code).value_or(Instruction());
    EXPECT_EQ(instruction.length, code.size());
    EXPECT_EQ(instruction.target, Instruction::Target::None);
  }
}

TEST(Instruction, RefusesWhatCannotBeMoved) {
  // int3; ud2; xbegin; a far return
  for (const Buffer& code :
       std::vector<Buffer>{{0xcc}, {0x0f, 0x0b}, {0xc7, 0xf8, 0, 0, 0, 0}, {0xcb}})
    EXPECT_FALSE(decode(code));
}

}  // namespace
}  // namespace replay::x86
