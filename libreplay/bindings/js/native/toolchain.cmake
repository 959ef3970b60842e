# Compiles for WebAssembly with Emscripten's Clang and C library. The modules need none of the
# JavaScript that emcc would add, so Clang and its linker are run directly.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSROOT $ENV{REPLAY_EMSCRIPTEN}/lib/emscripten-4.0.9/cache/sysroot)
set(REPLAY_LLVM $ENV{REPLAY_EMSCRIPTEN}/bin)
set(CMAKE_C_COMPILER ${REPLAY_LLVM}/clang)
set(CMAKE_CXX_COMPILER ${REPLAY_LLVM}/clang++)
set(CMAKE_AR ${REPLAY_LLVM}/llvm-ar)
set(CMAKE_RANLIB ${REPLAY_LLVM}/llvm-ranlib)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
foreach(language C CXX)
  set(CMAKE_${language}_COMPILER_TARGET wasm32-unknown-emscripten)
  set(CMAKE_${language}_FLAGS_INIT "-Xclang -iwithsysroot/include/compat -fwasm-exceptions")
endforeach()
