# `cpack -G DEB` in the build directory makes the Debian package.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The symtest project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "test generator for C and C++ that needs no harness")
set(CPACK_PACKAGE_DESCRIPTION
    "symtest takes the inputs that a project's tests already use, explores from them
with concolic execution, and reports new cases, faults and coverage.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)

# dpkg-shlibdeps finds the libraries, but for LLVM's, which it reaches by a link. The rest
# are the programs that we run, and the sanitizers.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${SYMTEST_STAGE}/lib/symsan")
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-${SYMTEST_LLVM}, libllvm${SYMTEST_LLVM}, libclang1-${SYMTEST_LLVM}, llvm-${SYMTEST_LLVM}, libclang-rt-${SYMTEST_LLVM}-dev, gcovr")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake (>= 3.21), make, git")

install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION share/doc/symtest RENAME copyright)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs/" "${PROJECT_SOURCE_DIR}/examples"
        DESTINATION share/doc/symtest)
include(CPack)
