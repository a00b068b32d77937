// As LD_AUDIT, makes the function of the real CUPTI that $FAILING_CUPTI_STEP names fail, whether it
// is linked or looked up.
#include <link.h>

#include <cstdlib>
#include <cstring>

namespace {

int Fail() { return 999; }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
unsigned la_version(unsigned /*version*/) { return 1; }

unsigned la_objopen(link_map* map, Lmid_t /*space*/, uintptr_t* /*cookie*/) {
  if (std::strstr(map->l_name, "libcupti") != nullptr) return LA_FLG_BINDTO;
  return map->l_name[0] == 0 ? LA_FLG_BINDFROM : 0;
}

uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned /*index*/, uintptr_t* /*from*/,
                       uintptr_t* /*to*/, unsigned* /*flags*/, const char* name) {
  const char* step = std::getenv("FAILING_CUPTI_STEP");
  return step != nullptr && std::strcmp(step, name) == 0 ? reinterpret_cast<uintptr_t>(&Fail)
                                                         : symbol->st_value;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
