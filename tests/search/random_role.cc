#include "tests/search/random_role.h"

#include <algorithm>
#include <random>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace surefoot {
namespace {

using Texts = std::vector<std::string>;

class RoleWriter {
 public:
  RoleWriter(uint64_t seed, bool derives)
      : random_(seed),
        derives_(derives),
        flavor_(static_cast<Flavor>(seed % kFlavors)),
        depth_(flavor_ == Flavor::kWild || flavor_ == Flavor::kObjects ? 2 : 0) {}

  std::string Write() {
    std::string text = "name: Random\n" + WriteState();
    if (derives_) text += WriteDerived();
    text += "goals:\n";
    for (int goal = Between(1, 4); goal > 0; --goal) {
      absl::StrAppend(&text, "  - {name: g", goal, ", priority: ", Pick({"HIGH", "MEDIUM", "LOW"}),
                      ", condition: \"", Conjunction(1, 2), "\"}\n");
    }
    if ((derives_ || flavor_ != Flavor::kFlags) && Chance(40)) {
      absl::StrAppend(&text, "invariants: [\"", Invariant(), "\"]\n");
    }
    text += "actions:\n";
    const int actions = flavor_ == Flavor::kFlags ? Between(8, 26) : Between(3, 8);
    for (int action = 0; action < actions; ++action) text += WriteAction(action);
    return text;
  }

 private:
  int Between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  bool Chance(int percent) { return Between(1, 100) <= percent; }
  std::string Pick(const Texts& texts) { return texts[random_() % texts.size()]; }

  // Fills each $letter in order, so that the role does not depend on the compiler.
  std::string Expand(const std::string& pattern, int depth) {
    std::string text;
    for (size_t i = 0; i < pattern.size(); ++i) {
      if (pattern[i] != '$') {
        text += pattern[i];
        continue;
      }
      const char kind = pattern[++i];
      text += kind == 'c'   ? Condition(depth)
              : kind == 'i' ? Int(depth)
              : kind == 'n' ? Number(depth)
              : kind == 'k' ? std::to_string(Between(0, 5))
              : kind == 'v' ? Pick(ints_)
              : kind == 'o' ? Pick({"<", "<=", ">", ">=", ">=", "==", "!="})
              : kind == 'm' ? Pick({"'calm'", "'angry'", "'sad'"})
                            : Room();
    }
    return text;
  }

  std::string Declare(const std::string& name, const std::string& type, const Texts& initials) {
    const bool unknown = flavor_ != Flavor::kFlags && Chance(8);
    return absl::StrCat("  ", name, ": {type: ", type,
                        unknown ? "" : ", initial: " + Pick(initials), "}\n");
  }

  std::string WriteState() {
    std::string text = "state:\n";
    for (int i = flavor_ == Flavor::kFlags ? Between(5, 8) : 2; i > 0; --i) {
      bools_.push_back(absl::StrCat("b", i));
      text += Declare(bools_.back(), "bool", {"false", "false", "true"});
    }
    if (flavor_ == Flavor::kFlags) return text;
    for (int i = flavor_ == Flavor::kCounters ? 3 : 2; i > 0; --i) {
      ints_.push_back(absl::StrCat("n", i));
      const bool huge = flavor_ == Flavor::kWild && Chance(6);
      text +=
          Declare(ints_.back(), "int", huge ? Texts{"9223372036854775806"} : Texts{"0", "1", "4"});
    }
    text += Declare("x", "double", {"0.0", "0.1", "2.5"});
    if (flavor_ == Flavor::kWild) {
      text += Declare("mood", "string, values: [calm, angry, sad]", {"calm", "sad"});
      text += Declare("word", "string", {"calm", "odd"});
    }
    if (flavor_ != Flavor::kObjects) return text;
    text += Declare("at", "room", {"hall", "lab"});
    text += Declare("lit", "bool, keys: [room]", {"false", "true"});
    text += Declare("door", "bool, keys: [room, room]", {"false", "true"});
    text += Declare("load", "int, keys: [room]", {"0", "1"});
    text += "  door[hall, lab]: true\n  door[lab, yard]: " + Pick({"true", "false"});
    text += "\n  load[yard]: 2\n  lit[lab]: " + Pick({"true", "false"});
    return text + "\ntypes: {room: [hall, lab, yard]}\n";
  }

  // Each fact may read those before it. The two recursive ones also read each other.
  std::string WriteDerived() {
    const bool has_objects = flavor_ == Flavor::kObjects;
    std::string text = "derived:\n";
    const auto define = [&](const std::string& name, bool of_room, const Texts& patterns) {
      if (of_room) bound_ = {"d"};
      absl::StrAppend(&text, "  ", name, ": {", of_room ? "parameters: {d: room}, " : "",
                      "value: \"", Expand(Pick(patterns), std::min(depth_, 1)), "\"}\n");
      bound_.clear();
      return of_room ? name + "[$r]" : name;
    };
    if (!ints_.empty()) {
      derived_ints_.push_back(define("total", has_objects, {"$v + $i", "$i", "2 * $v - $k"}));
    }
    if (has_objects) derived_rooms_.push_back(define("spot", false, {"$c ? at : $r", "at"}));
    derived_bools_.push_back(define("plain", has_objects, {"$c && $c", "$c || $c", "!($c)"}));
    const Texts recursions =
        has_objects
            ? Texts{"d == $r || any(door[k, d] && far[k] for k in room if $c)",
                    "lit[d] && (d == at || any(near[k] for k in room if door[d, k]))",
                    "$c || lit[d] && any((door[d, k] || door[k, d]) && near[k] for k in room)",
                    "$c && all(far[k] for k in room if door[k, d])",
                    "$c ? near[$r] : ($c || !(!far[$r]))"}
            : Texts{"$c || $c && near", "$c && ($c || far)", "$c && far || $c && near || $c",
                    "$c ? far : $c"};
    const Texts recursive = {define("near", has_objects, recursions),
                             define("far", has_objects, recursions)};
    derived_bools_.insert(derived_bools_.end(), recursive.begin(), recursive.end());
    const std::string upper = has_objects ? "upper[$r]" : "upper";
    derived_bools_.push_back(
        define("upper", has_objects, {"!" + recursive[0] + " || $c && " + upper}));
    return text;
  }

  std::string OverRooms(const std::string& pattern) {
    const std::string name = absl::StrCat("q", bound_.size());
    bound_.push_back(name);
    const std::string text = Expand(pattern, 0);
    bound_.pop_back();
    return absl::StrReplaceAll(text, {{"#", name}});
  }

  std::string DerivedInt(int depth) {
    if (flavor_ == Flavor::kObjects && bound_.size() < 4 && Chance(60)) {
      return OverRooms(Pick({"count($c for # in room)", "count(lit[#] for # in room if $c)",
                             "sum(load[#] for # in room)", "sum($i for # in room if door[$r, #])",
                             "floor(sum(load[#] * 0.7 for # in room))"}));
    }
    if (!derived_ints_.empty() && Chance(50)) return Expand(Pick(derived_ints_), 0);
    return Expand(Pick({"clamp($i, $k, $i)", "ceil(sqrt($n))"}), depth - 1);
  }

  std::string DerivedCondition(int depth) {
    if (!ints_.empty() && Chance(10)) return Expand("sqrt($n) $o 1.5", 0);
    if (!ints_.empty() && (derived_bools_.empty() || Chance(30))) {
      const std::string number = DerivedInt(depth);
      return number + Expand(" $o $k", 0);
    }
    const std::string sign = Pick({"", "", "!"});
    return sign + Expand(Pick(derived_bools_.empty() ? bools_ : derived_bools_), 0);
  }

  std::string Room() {
    if (!derived_rooms_.empty() && Chance(8)) return Pick(derived_rooms_);
    if (!bound_.empty() && Chance(75)) return Pick(bound_);
    return Pick({"hall", "lab", "yard", "at"});
  }

  std::string Int(int depth) {
    if (derives_ && Chance(12)) return DerivedInt(depth);
    if (depth <= 0 || Chance(50)) {
      return Expand(
          flavor_ == Flavor::kObjects && Chance(30) ? "load[$r]" : Pick({"$v", "$v", "$k"}), 0);
    }
    return Expand(
        Pick({"($i + $i)", "($i - $i)", "($i * $i)", "($v % $i)", "(-$i)", "abs($i)", "min($i, $i)",
              "max($i, $i, 1)", "floor($n)", "ceil($n)", "($c ? $i : $i)"}),
        depth - 1);
  }

  std::string Number(int depth) {
    if (Chance(60)) return Int(depth);
    return Expand(depth <= 0 ? Pick({"x", "1.5"})
                             : Pick({"x", "($n / $v)", "($n / 2)", "(x + $n)", "(x * $n)",
                                     "min(x, $n)", "(x % 2)", "($c ? x : $i)"}),
                  depth - 1);
  }

  std::string Bound() {
    return Expand(Pick({"$v $o $k", "$v $o $k", "$v $o $k", "$k $o $v", "$v $o n1", "x $o $k",
                        "$v + $v $o $k", "2 * $v - n2 $o $k", "x - $v $o 0.3"}),
                  0);
  }

  std::string Condition(int depth) {
    if (derives_ && Chance(30)) return DerivedCondition(depth);
    if (flavor_ == Flavor::kObjects && Chance(55)) return AboutRooms(depth);
    if (depth > 0 && Chance(45)) {
      return Expand(
          Pick({"($c || $c)", "($c || $c)", "($c && $c)", "!($c)", "($c) == ($c)", "($c ? $c : $c)",
                "$n $o $n", "$v in [$k, $i]", "known($n)", "known($c)"}),
          depth - 1);
    }
    if (flavor_ == Flavor::kWild && Chance(20)) {
      return Expand(Pick({"mood == $m", "mood != $m", "mood == word", "word in ['odd', $m]"}), 0);
    }
    if (!ints_.empty() && Chance(55)) return Bound();
    return Pick({"", "", "!"}) + Pick(bools_);
  }

  std::string AboutRooms(int depth) {
    if (depth <= 0 || Chance(70)) {
      return Expand(
          Pick({"lit[$r]", "!lit[$r]", "door[$r, $r]", "at == $r", "at != $r", "load[$r] $o $k"}),
          0);
    }
    const std::string name = absl::StrCat("q", bound_.size());
    bound_.push_back(name);
    const std::string body = Condition(depth - 1);
    bound_.pop_back();
    const std::string filter = Chance(30) ? " if lit[" + name + "]" : "";
    return absl::StrCat(Pick({"all(", "any("}), body, " for ", name, " in room", filter, ")");
  }

  std::string Invariant() {
    if (flavor_ == Flavor::kFlags) return Expand("$c || $c", 0);
    return Chance(derives_ ? 20 : 60) ? Bound() : Condition(1);
  }

  std::string Conjunction(int fewest, int most) {
    Texts parts;
    for (int i = Between(fewest, most); i > 0; --i) parts.push_back(Condition(depth_));
    return absl::StrJoin(parts, " && ");
  }

  // Adds to `needs` what mostly keeps the number of states finite.
  std::string Assignment(const std::string& target, Texts& needs) {
    if (target[0] == 'b') {
      const std::string value =
          depth_ > 0 && Chance(25) ? Condition(1) : Pick({"true", "true", "false"});
      if (value == "true" && Chance(30)) needs.push_back("!" + target);
      return target + " = " + value;
    }
    if (target == "mood" || target == "word")
      return target + Expand(Pick({" = $m", " = word", " = mood"}), 0);
    if (target == "at") return Expand("at = $r", 0);
    if (target == "lit" || target == "load") return KeyedAssignment(target);
    if (Chance(20)) return target + Expand(" = $k", 0);
    if (depth_ > 0 && Chance(35)) {
      return target +
             Expand(target == "x" ? " = $n % 3" : Pick({" = $i % 4", " = min(abs($i), 3)"}), 1);
    }
    const bool rises = Chance(60);
    if (Chance(93)) needs.push_back(target + (rises ? " < 5" : " > 0"));
    return target + (rises ? " += " : " -= ") +
           (target == "x" ? Pick({"0.5", "1.1"}) : Pick({"1", "1", "2", "3", "n1"}));
  }

  std::string KeyedAssignment(const std::string& variable) {
    Texts parts;
    for (int i = Between(1, 2); i > 0; --i) {
      const bool each = Chance(25);
      if (each) bound_.emplace_back("e");
      std::string text = variable + (each ? "[e]" : Expand("[$r]", 0));
      const std::string place = text;
      text += variable == "lit" ? Pick({" = true", " = false", " = b1"})
                                : Pick({" += 1", " -= 1", " = 1"});
      if (each) text += " for e in room";
      text += variable == "load" ? " if abs(" + place + ") < 2"
                                 : " if " + (Chance(50) ? Condition(0) : "true");
      if (each) bound_.pop_back();
      parts.push_back(text);
    }
    return absl::StrJoin(parts, "; ");
  }

  std::string WriteAction(int number) {
    std::string text = absl::StrCat("  - {name: a", number);
    bound_.clear();
    if (flavor_ == Flavor::kObjects && Chance(70)) {
      bound_ = Chance(50) ? Texts{"p"} : Texts{"p", "r"};
      text += bound_.size() == 1 ? ", parameters: {p: room}" : ", parameters: {p: room, r: room}";
    }
    Texts targets = bools_;
    targets.insert(targets.end(), ints_.begin(), ints_.end());
    if (flavor_ != Flavor::kFlags) targets.emplace_back("x");
    if (flavor_ == Flavor::kWild) targets.insert(targets.end(), {"mood", "word"});
    if (flavor_ == Flavor::kObjects)
      targets = {"b1", "n1", "at", "lit", Chance(30) ? "load" : "b2"};
    Texts needs;
    Texts assignments;
    for (int i = Between(1, 2); i > 0; --i) {
      const auto target = targets.begin() + Between(0, std::ssize(targets) - 1);
      assignments.push_back(Assignment(*target, needs));
      if (flavor_ == Flavor::kWild && Chance(10)) assignments.back() += " if " + Condition(0);
      targets.erase(target);
    }
    if (const std::string more = Conjunction(0, 2); !more.empty()) needs.push_back(more);
    if (!needs.empty())
      absl::StrAppend(&text, ", precondition: \"", absl::StrJoin(needs, " && "), "\"");
    const std::string cost = depth_ > 0 && Chance(20)
                                 ? Expand(Pick({"$v", "x + 1", "b1 ? 0 : $v + 2"}), 0)
                                 : Pick({"1", "1", "2", "3", "0", "0.7", "5000"});
    return absl::StrCat(text, ", postcondition: \"", absl::StrJoin(assignments, "; "),
                        "\", cost: \"", cost, "\"}\n");
  }

  std::mt19937_64 random_;
  const bool derives_;
  const Flavor flavor_;
  const int depth_;
  Texts bools_;
  Texts ints_;
  Texts bound_;
  // Patterns that read the derived facts so far.
  Texts derived_bools_;
  Texts derived_ints_;
  Texts derived_rooms_;
};

}  // namespace

std::string RandomRole(uint64_t seed) { return RoleWriter(seed, /*derives=*/false).Write(); }

std::string RandomDerivedRole(uint64_t seed) { return RoleWriter(seed, /*derives=*/true).Write(); }

}  // namespace surefoot
