#include <algorithm>
#include <array>

#include "os/paths.h"
#include "os/windows/system.h"

namespace replay::os {
namespace {

/// The bytes of a security identifier. It is empty on a file system that has no owners.
using Account = std::string;

Account accountOf(PSID id) {
  return id == nullptr ? Account() : Account(static_cast<const char*>(id), ::GetLengthSid(id));
}

Account ownerOf(const std::string& path, DWORD flags = 0) {
  const Descriptor file =
      openShared(path, READ_CONTROL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | flags);
  alignas(void*) std::array<char, 256> security{};
  DWORD size = 0;
  PSID owner = nullptr;
  BOOL isDefault = FALSE;
  if (file.isOpen() && ::GetKernelObjectSecurity(handleOf(file), OWNER_SECURITY_INFORMATION,
                                                 security.data(), security.size(), &size)) {
    ::GetSecurityDescriptorOwner(security.data(), &owner, &isDefault);
  }
  return accountOf(owner);
}

/// `kind` is TokenUser or TokenOwner. The answer to either begins with the identifier's address.
Account ownAccount(TOKEN_INFORMATION_CLASS kind) {
  HANDLE opened = nullptr;
  ::OpenProcessToken(::GetCurrentProcess(), TOKEN_QUERY, &opened);
  const Descriptor token = own(opened);
  std::array<PSID, 32> answer{};
  DWORD size = 0;
  ::GetTokenInformation(handleOf(token), kind, answer.data(), sizeof answer, &size);
  return accountOf(answer.front());
}

}  // namespace

bool belongsToStranger(const std::string& path) {
  // The files that an administrator creates belong to the group, which TokenOwner then names.
  const std::array known = {ownAccount(TokenUser), ownAccount(TokenOwner), ownerOf(".")};
  const auto isStrange = [&](const Account& owner) {
    return std::ranges::count(known, owner) == 0;
  };
  return exists(path) &&
         (isStrange(ownerOf(path)) || isStrange(ownerOf(path, FILE_FLAG_OPEN_REPARSE_POINT)));
}

}  // namespace replay::os
