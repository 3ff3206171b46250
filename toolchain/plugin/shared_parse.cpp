// The clang plugin behind toolchain/shared_parse.h. It runs beside the sanitizer variant's code
// generator, and makes the coverage variant's bitcode from the same syntax tree. Clang has no C
// interface for this.
//
// Its arguments are the bitcode's path, and then the coverage variant's command line.
#include <clang/AST/ASTContext.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SaveAndRestore.h>
#if LLVM_VERSION_MAJOR >= 22
#include <clang/Driver/CreateInvocationFromArgs.h>
#endif

namespace {
using namespace clang;

// These ask about ASan, but only for attributes, or for annotations that are off by default.
bool is_harmless(StringRef path) {
  return path.ends_with("/gtest-port.h") || path.ends_with("/bits/c++allocator.h");
}

// Whether the preprocessor may give other text without the sanitizers.
bool asks_about_sanitizers(const SourceManager &sources) {
  for (auto file = sources.fileinfo_begin(); file != sources.fileinfo_end(); ++file) {
    StringRef text = file->second->getBufferDataIfLoaded().value_or("");
    for (StringRef word : {"address_sanitizer", "behavior_sanitizer", "__SANITIZE_ADDRESS__"})
      if (text.contains(word) && !is_harmless(file->first.getName())) return true;
  }
  return false;
}

bool calls_sanitizers(const llvm::Module &module) {
  return llvm::any_of(module, [](const llvm::Function &function) {
    return function.getName().starts_with("__sanitizer_");
  });
}

// The code generator learns of the sanitizers from the options of the tree, so they are hidden
// while it works.
#define FORWARD(method, ...)                                                                       \
  llvm::SaveAndRestore hidden(language.Sanitize, SanitizerSet());                                  \
  return generator->method(__VA_ARGS__)

class SecondGenerator : public ASTConsumer {
  LangOptions &language;
  std::string path;
  std::unique_ptr<CompilerInvocation> coverage;
  llvm::LLVMContext context;
  std::unique_ptr<CodeGenerator> generator;

  void finish(ASTContext &tree) { FORWARD(HandleTranslationUnit, tree); }

public:
  SecondGenerator(CompilerInstance &compiler, StringRef source, std::string path,
                  std::unique_ptr<CompilerInvocation> invocation)
      : language(compiler.getLangOpts()), path(std::move(path)), coverage(std::move(invocation)),
        generator(CreateLLVMCodeGen(compiler.getDiagnostics(), source,
                                    &compiler.getVirtualFileSystem(),
                                    compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(),
                                    coverage->getCodeGenOpts(), context)) {
    context.setDiscardValueNames(coverage->getCodeGenOpts().DiscardValueNames);
  }

  void Initialize(ASTContext &tree) override { FORWARD(Initialize, tree); }
  bool HandleTopLevelDecl(DeclGroupRef group) override { FORWARD(HandleTopLevelDecl, group); }
  void HandleInlineFunctionDefinition(FunctionDecl *function) override {
    FORWARD(HandleInlineFunctionDefinition, function);
  }
  void HandleTagDeclDefinition(TagDecl *tag) override { FORWARD(HandleTagDeclDefinition, tag); }
  void HandleTagDeclRequiredDefinition(const TagDecl *tag) override {
    FORWARD(HandleTagDeclRequiredDefinition, tag);
  }
  void HandleCXXStaticMemberVarInstantiation(VarDecl *variable) override {
    FORWARD(HandleCXXStaticMemberVarInstantiation, variable);
  }
  void HandleVTable(CXXRecordDecl *record) override { FORWARD(HandleVTable, record); }

  void HandleTranslationUnit(ASTContext &tree) override {
    if (asks_about_sanitizers(tree.getSourceManager())) return;
    finish(tree);
    const llvm::Module *module = generator->GetModule();
    if (!module || calls_sanitizers(*module)) return;
    llvm::consumeError(llvm::writeToOutput(path, [&](llvm::raw_ostream &file) {
      llvm::WriteBitcodeToFile(*module, file);
      return llvm::Error::success();
    }));
  }
};

class SharedParse : public PluginASTAction {
  std::vector<std::string> arguments;

  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &given) override {
    arguments = given;
    return !given.empty();
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef source) override {
    std::vector<const char *> command;
    for (const std::string &word : llvm::drop_begin(arguments))
      command.push_back(word.c_str());
    std::unique_ptr<CompilerInvocation> coverage = createInvocation(command);
    // An imported module was parsed elsewhere, and OpenMP's outlining changes the tree.
    const LangOptions &language = compiler.getLangOpts();
    if (!coverage || language.Modules || language.OpenMP ||
        !compiler.getHeaderSearchOpts().PrebuiltModuleFiles.empty() ||
        !compiler.getHeaderSearchOpts().PrebuiltModulePaths.empty() ||
        !compiler.getFrontendOpts().ModuleFiles.empty())
      return std::make_unique<ASTConsumer>();
    return std::make_unique<SecondGenerator>(compiler, source, arguments[0], std::move(coverage));
  }
};

const FrontendPluginRegistry::Add<SharedParse> registration("symsan", "the coverage variant");

} // namespace
