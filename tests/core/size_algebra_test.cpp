// Holds the arithmetic of Dims against that of plain integers.
#include <cmath>

#include "core/base/algorithm.h"
#include "core/graph/size_kind.h"
#include "core/verify/inputs.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

/// The sizes `a`, `b` and `c`.
using Point = std::array<int64_t, 3>;

/// A Dim, and what plain arithmetic gives at each point. It gives nothing where no model could run.
struct Sample {
  Dim dim;
  std::vector<std::optional<int64_t>> numbers;
};

int64_t floorOf(int64_t a, int64_t b) {
  return static_cast<int64_t>(std::floor(static_cast<double>(a) / static_cast<double>(b)));
}

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {
    for (int i = 0; i < 24; ++i) {
      const int64_t most = i < 8 ? 2 : i < 16 ? 9 : 70;
      points.push_back({random_.between(0, most), random_.between(0, most), random_.between(0, most)});
    }
  }

  Sample make(int depth) {
    if (depth == 0) return random_.uniform() < 0.3 ? number(-4, 9) : symbol();
    const Sample a = make(depth - 1);
    const int64_t way = random_.between(0, 11);
    const Sample b =
        way < 5 ? make(static_cast<int>(random_.between(0, std::min(depth - 1, 1)))) : number(way < 9 ? -4 : 1, 8);
    using Number = std::optional<int64_t>;
    const auto made = [&](Dim dim, auto plain) {
      Sample result{dim, {}};
      for (size_t i = 0; i < points.size(); ++i)
        result.numbers.push_back(a.numbers[i] && b.numbers[i] ? Number(plain(*a.numbers[i], *b.numbers[i])) : Number());
      return result;
    };
    const auto broadcast = [](int64_t x, int64_t y) {
      return x < 0 || y < 0 || (x != y && x != 1 && y != 1) ? Number() : x == 1 ? y : x;
    };
    const auto sizeOf = [](Dim dim) { return asSize(dim, SizeKind::Count); };
    switch (way) {
      case 0: return made(a.dim + b.dim, std::plus());
      case 1: return made(a.dim - b.dim, std::minus());
      case 2: return made(Dim::min(a.dim, b.dim), [](int64_t x, int64_t y) { return std::min(x, y); });
      case 3: return made(Dim::max(a.dim, b.dim), [](int64_t x, int64_t y) { return std::max(x, y); });
      case 4:
        return random_.uniform() < 0.5 ? made(a.dim * b.dim, std::multiplies())
                                       : made(Dim::broadcast(sizeOf(a.dim), sizeOf(b.dim)), broadcast);
      case 5: return made(a.dim * b.dim, std::multiplies());
      case 6: return made(a.dim.dividedBy(b.dim), [](int64_t x, int64_t y) { return y == 0 ? Number() : x / y; });
      case 7:
      case 8:
        return made(a.dim.floorDividedBy(b.dim),
                    [](int64_t x, int64_t y) { return y == 0 ? Number() : floorOf(x, y); });
      case 9:
        return made(a.dim - a.dim.floorDividedBy(b.dim) * b.dim,
                    [](int64_t x, int64_t y) { return x - floorOf(x, y) * y; });
      case 10: return made(sizeOf(a.dim - b.dim), [](int64_t x, int64_t y) { return x < y ? Number() : x - y; });
      default:
        return made(sizeOf(Dim::windowCount(a.dim - 3, b.dim.value())),
                    [](int64_t x, int64_t y) { return (x - 3) / y + 1 < 0 ? Number() : (x - 3) / y + 1; });
    }
  }

  std::vector<Point> points;

 private:
  Sample number(int64_t low, int64_t high) {
    const int64_t value = random_.between(low, high);
    return {value, std::vector<std::optional<int64_t>>(points.size(), value)};
  }

  Sample symbol() {
    const int64_t index = random_.between(0, 2);
    return {Dim::named(std::string(1, "abc"[index])),
            mapped(points, [&](const Point& point) { return std::optional(point[index]); })};
  }

  Random random_;
};

class SizeAlgebraTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void claimsHoldForIntegers() {
    constexpr int seeds = 20000;
    int symbolic = 0;
    for (int seed = 1; seed <= seeds; ++seed) {
      Generator generator(seed);
      const auto [dim, numbers] = generator.make(1 + seed % 5);
      if (dim.isUnknown()) continue;
      symbolic += dim.isSymbolic() ? 1 : 0;
      const std::string label = fmt::format("seed {}: {}", seed, dim.text());
      for (size_t i = 0; i < numbers.size(); ++i) {
        if (!numbers[i]) continue;
        const Point& point = generator.points[i];
        QVERIFY2(dim.evaluate([&](const std::string& name) { return point[name[0] - 'a']; }) == numbers[i],
                 label.c_str());
        QVERIFY2(!dim.isNonNegative() || numbers[i] >= 0, label.c_str());
        QVERIFY2(!isPositive(dim) || numbers[i] > 0, label.c_str());
        QVERIFY2(point[0] == 0 || !isPositive(dim, std::array{Dim::named("a")}) || numbers[i] > 0, label.c_str());
      }
    }
    QVERIFY(symbolic > seeds / 2);
  }

  void equalQuotientsAreEqualDims() {
    const Dim h = Dim::named("h");
    const auto halved = [](Dim size) { return (size - 1).floorDividedBy(2) + 1; };
    QVERIFY(halved(halved(halved(h))) == (h + 7).floorDividedBy(8));
    QVERIFY(halved(h * 2) == h);
    QVERIFY((h * 6 + 3).floorDividedBy(12) == h.floorDividedBy(2));
    QVERIFY((h * -1).floorDividedBy(7) * -1 == (h + 6).floorDividedBy(7));
    QVERIFY((h * Dim::named("b")).floorDividedBy(Dim::named("b") * 4) == h.floorDividedBy(4));
    QVERIFY(Dim::windowCount(h - 2, 2) != h.floorDividedBy(2));
    QVERIFY(Dim::min(Dim::named("a+b"), 5) != Dim::min(Dim::named("a") + Dim::named("b"), 5));
  }

  void signsAreProven() {
    const Dim h = Dim::named("h");
    const Dim remainder = h - h.floorDividedBy(7) * 7;
    QVERIFY(remainder.isNonNegative() && (Dim(6) - remainder).isNonNegative() && !(Dim(5) - remainder).isNonNegative());
    QVERIFY(!(h - 2).isNonNegative() && (asSize(h - 2, SizeKind::Count) * 3).isNonNegative());
    QVERIFY(isLength((h + 1).floorDividedBy(2)) && !isLength(h.floorDividedBy(2)));
    QVERIFY(!isLength((Dim::fresh() + 1).floorDividedBy(2)) && !isLength((Dim::fresh() + 1).dividedBy(2) - 1));
  }

  void textsReadAsFormulas() {
    const Dim h = Dim::named("h");
    QCOMPARE((h - 1).floorDividedBy(2).text(), "(h-1)/2");
    QCOMPARE((h.floorDividedBy(4) * 2).text(), "2*(h/4)");
    QCOMPARE(Dim::max(h - 1, 0).text(), "max(0,h-1)");
    QCOMPARE(Dim::windowCount(Dim::windowCount(h - 2, 2) - 2, 2).text(), "h/4");
    QCOMPARE((Dim::named("past + n") * 2).text(), "2*(past + n)");
    const Dim unnamed = freshSize(SizeKind::Length, "x[1]") + 1;
    QCOMPARE(unnamed.text(), "?");
    QCOMPARE(unnamed.shownText(), "x[1]+1");
    QCOMPARE((unnamed + Dim::fresh()).shownText(), "?");
    QCOMPARE(briefSizeText("(p2o.DynamicDimension.1+31)/32"), "(d1+31)/32");
  }
};

GRAFT_TEST(SizeAlgebraTest);

}  // namespace
}  // namespace graft::test

#include "size_algebra_test.moc"
