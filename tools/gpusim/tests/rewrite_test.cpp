#include "rewrite.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "support/testing.h"

namespace {

using support::has;

std::string rewrite(const std::string& source) {
  return gpusim::Translation(std::make_unique<gpusim::Source>(source)).finish();
}

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

void expect_rewrite(const std::string& source, const std::string& wanted) {
  EXPECT_EQ(without_spaces(rewrite(source)), without_spaces(wanted));
}

std::string refusal(const std::string& source) {
  try {
    return "accepted: " + rewrite(source);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

TEST(Rewrite, FindsTheKernelBeforeALaunch) {
  for (const std::string kernel : {"k", "::a::b::k", "k<int>", "k<A<B<int>>, (1 > 2)>", "A<T>::template k<T>",
                                   "(*pointer)", "table[i][j]", "a.b->c", "pick(1, 2)"}) {
    for (const std::string before : {"", "f(); ", "if (x) ", "else ", "return ", "case 1: ", "x, "}) {
      const std::string launch = kernel + "<<<g, b>>>(x);",
                        call = "(::gpusim::configure(g, b), " + kernel + "(x));";
      expect_rewrite(before + launch, before + call);
    }
  }
}

TEST(Rewrite, FindsTheEndOfAConfiguration) {
  for (const std::string shape :
       {"n >> 8, 1 << 8", "dim3{1, 2}, (f<A<B<int>>>(1))", "1, size<int>", "1'000, '>'"}) {
    expect_rewrite("k<<<" + shape + ">>>();", "(::gpusim::configure(" + shape + "), k());");
  }
  expect_rewrite("k<< <1, 2>> >();", "(::gpusim::configure(1, 2), k());");
}

TEST(Rewrite, LeavesAloneWhatIsNoLaunch) {
  for (const char* source : {R"(s = "k<<<1, 1>>>() \" __global__";)", "s = R\"x(\" k<<<1, 1>>>() )\" )x\";",
                             "// k<<<1, 1>>>()\n/* __shared__ int x; */", "operator<<<T>(a, b);",
                             "A<B<C<int>>>(x);", "c = '\"'; not__global__ = 1;", ""}) {
    EXPECT_EQ(rewrite(source), source);
  }
}

TEST(Rewrite, KeepsEveryLineOnItsLine) {
  const std::string out = rewrite("ns::\nk<\nint><<<1,\n2>>>(\nmarker);\n#pragma unroll 4\nend");
  EXPECT_EQ(std::count(out.begin(), out.begin() + static_cast<long>(out.find("marker")), '\n'), 4);
  EXPECT_TRUE(out.ends_with("\n\nend")) << out;
}

TEST(Rewrite, WrapsAKernelsBody) {
  expect_rewrite("__global__ void k(int a);", "void k(int a);");
  const std::string out =
      rewrite("__global__ void __launch_bounds__(64, 2) k(A a = {}) { f({1}, __func__); }");
  EXPECT_TRUE(has(out, "launch_bounds(64, 2), [=]() mutable -> void { f({1}, gpusim_name); }); }"));
  EXPECT_TRUE(has(rewrite("__global__ void k(A<B&>& a, int b = c & d, int (&e)[2], F&&, G&&... h) {}"),
                  "[=, &a, &e, &h...]"));
}

// The runtime's calls are known from the simulator's headers.
std::string with_runtime(const std::string& source) {
  return rewrite("# 1 \"lib/gpusim/include/api.h\"\nint cudaFree(int);\n# 1 \"a.cu\"\n" + source);
}

bool is_discarded(std::string statement) {
  statement.replace(statement.find('@'), 1, "cudaFree(p)");
  return with_runtime("void f() { " + statement + " }").find("discarded(") != std::string::npos;
}

TEST(Rewrite, FindsTheResultsThatAreThrownAway) {
  for (const char* statement : {"@;",
                                "::@;",
                                "g(); @;",
                                "{ } @;",
                                "if (x) @;",
                                "if (x) g(); else @;",
                                "do @; while (0);",
                                "case 1: @;",
                                "while (x) @;",
                                "(void)@;",
                                "(void)(@);",
                                "static_cast<void>(@);",
                                "((@));",
                                "@, g();",
                                "g(), @;",
                                "x = (@, 1);",
                                "for (@;;) g();",
                                "for (;; @) g();",
                                "for (;;) @;",
                                "g([] { @; });",
                                "if (@; x) g();"}) {
    EXPECT_TRUE(is_discarded(statement)) << statement;
  }
  for (const char* statement :
       {"return @;",          "return (@);",     "return g(), @;", "x = @;",        "x = (1, @);",
        "check(@);",          "check((@), 1);",  "check(@, 1);",   "(*check)(@);",  "if (@) g();",
        "if ((@) != 0) g();", "for (; @;) g();", "x = y ? 0 : @;", "a.@;",          "mine::@;",
        "int a[] = {@, 1};",  "A a{@};",         "x = ({ @; });",  "x = (int)(@);", "@ || g();"}) {
    EXPECT_FALSE(is_discarded(statement)) << statement;
  }
  EXPECT_FALSE(
      has(with_runtime("void cudaFree(Mine&); void f() { cudaFree(m); cudaCheck(1); }"), "discarded"));
}

std::string with_casts_marked(const std::string& statement) {
  std::string out = without_spaces(rewrite("__device__ void f() {" + statement + "}"));
  for (size_t at = 0; (at = out.find("::gpusim::convert")) != std::string::npos;)
    out.erase(at, out.find('>', at) - at)[at] = '@';
  return out.substr(out.find('{') + 1, out.rfind('}') - out.find('{') - 1);
}

TEST(Rewrite, FindsTheOperandOfACast) {
  for (const std::string operand :
       {"x", "-1.5f", ".5", "*p", "a.b->c[i](1).d", "std::floor(x)", "(x+1)", "(float)x"})
    EXPECT_EQ(with_casts_marked("y=-(int)" + operand + "/2;"), "y=-(int)@((" + operand + "))/2;");
  for (const char* unsure :
       {"y=(int)(T)-x;", "y=(int)x++;", "y=(int)f<T>(x);", "y=(int)1e-3;", "y=sizeof(int)*x;", "int(x);",
        "void(*p)(int);", "f((int)x...);", "y=(int)T{x};", "y=[](int){};"})
    EXPECT_EQ(with_casts_marked(unsure), unsure);
}

TEST(Rewrite, TellsVariablesFromFunctions) {
  expect_rewrite("__device__ int f(int x);", "int f(int x);");
  expect_rewrite("auto f = [] __device__ (int x) { return x; };", "auto f = [] (int x) { return x; };");
  expect_rewrite("extern __shared__ float s[];", "float* const s = (decltype(+s))::gpusim::dynamic_shared;");
  const std::string two = rewrite("__constant__ Pair<int, int> a = {1, 2}, b[3];");
  EXPECT_TRUE(two.find("declare_symbol(a)") != std::string::npos &&
              two.find("declare_symbol(b)") != std::string::npos)
      << two;
  EXPECT_TRUE(rewrite("__shared__ int s[4];").starts_with("static int s[4];"));
}

TEST(Rewrite, RefusesALaunchOfAHostFunction) {
  EXPECT_EQ(refusal("void k(int) {}\nvoid f() { k<<<1, 1>>>(2); }"),
            "<input>:2: error: k is launched with <<<...>>>, but is not marked __global__");
  for (const char* right : {"void __global__ k(int); void f() { k<<<1, 1>>>(2); }",
                            "__global__ void k(); void k(int); void f() { k<<<1, 1>>>(); }",
                            "void k(int); void f(void (*k)()) { k<<<1, 1>>>(); k<<<1, 1>>>(); }"}) {
    EXPECT_TRUE(refusal(right).starts_with("accepted")) << refusal(right);
  }
}

// Each declaration of the header says whether the program needs it.
TEST(Rewrite, LeavesOutWhatSystemHeadersDeclareInVain) {
  const std::string header = R"(
    namespace lib {
    template <class _T> struct Box { int needed_data; void open() { needed_helper(); } void vain_member() {} };
    template <class _T> struct Other { int vain_data; };
    template <class _T> struct Traits;
    template <class _T> struct Traits<Box<_T>> { int needed_specialization; };
    template <class _T> struct Traits<Other<_T>> { int vain_specialization; };
    template <class _T> void operator+(Box<_T> needed_operand) { Traits<Box<_T>>(); }
    template <class _T> void operator+(Other<_T> vain_operand) {}
    inline void needed_helper() {}
    inline void by_argument(Box<int> needed_parameter) {}
    struct Base { virtual void needed_slot(); };
    static Base needed_for_its_constructor;
    void needed_by_other_files() {}
    [[gnu::constructor]] inline void needed_at_start() {}
    namespace inner { struct Box { int vain_namesake; }; }
    })";
  const std::string program = "inline void mine() { lib::Box<int> box; box.open(); by_argument(box); }";
  gpusim::Translation translation(
      std::make_unique<gpusim::Source>("# 1 \"lib.h\" 1 3\n" + header + "\n# 2 \"my.cu\" 2\n" + program));
  const std::string lean = translation.finish();
  for (size_t at = 0; (at = header.find("needed_", at)) != header.npos; ++at)
    EXPECT_TRUE(has(lean, header.substr(at, header.find(' ', at) - at)));
  EXPECT_FALSE(has(lean, "vain_")) << lean;
  EXPECT_TRUE(has(lean, "box.open()"));
  ASSERT_TRUE(translation.keep_everything());
  EXPECT_TRUE(has(translation.text(), "vain_namesake"));
  EXPECT_EQ(std::ranges::count(lean, '\n'), std::ranges::count(translation.text(), '\n'));
}

TEST(Rewrite, RefusesByNameAndLine) {
  EXPECT_EQ(refusal("# 7 \"my file.cu\"\n\ntemplate <class T> __device__ T x;"),
            "my file.cu:8: error: a variable template on the device is not simulated");
  EXPECT_EQ(refusal("__global__ void k() { j<<<1, 1>>>(); }"),
            "<input>:1: error: a launch from inside a kernel is not simulated");
  for (const char* broken : {"k<<<1, 1", "a<<<b<<<>>>()", "k<R\"(\n)\"><<<1, 1>>>()", "k<<<1, 1>>>;",
                             "<<<1, 1>>>()", "k<<<1, 1>>>(", "><<<1, 1>>>()", "__global__",
                             "__global__ void k() {", "extern __shared__ int a[], b;"}) {
    EXPECT_TRUE(refusal(broken).starts_with("<input>:1: error: ")) << refusal(broken);
  }
}

}  // namespace
