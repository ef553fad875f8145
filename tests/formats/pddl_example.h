// A domain and a problem, with places for a test to fill in.

#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "absl/strings/str_replace.h"
#include "planner/formats/pddl.h"
#include "tests/roles/test_role.h"

namespace surefoot {

inline constexpr char kVans[] = R"((define (domain vans)
(:requirements :adl :fluents :action-costs)
(:types van box - thing town)
(:constants home - town)
(:predicates (at ?x - thing ?t - town) (in ?b - box ?v - van) (true) (seen ?x - (either box town)))
(:functions (road-length ?a ?b - town) (fuel ?v - van) (total-cost) - number)
(:action drive-to
 :parameters (?v - van ?at ?home - town)
 :precondition (and (at ?v ?at) (>= (fuel ?v) 1))
 :effect (and (not (at ?v ?at)) (at ?v ?home) (decrease (fuel ?v) 1)
  (increase (total-cost) (road-length ?at ?home))
  (forall (?b - box) (when (in ?b ?v) (and (at ?b ?home) (decrease (fuel ?v) 0.5))))))
(:action look :parameters (?x - (either box town)) :effect (seen ?x))
MORE)
)";

inline constexpr char kTrip[] = R"((define (problem trip) (:domain vans)
(:objects v - van b1 b2 - box true_ fuel port-1 - town)
(:init (at v home) (in b1 v) (in b2 v) (= (fuel v) 4) (= (total-cost) 0)
 (= (road-length home port-1) 7))
(:goal GOAL)
METRIC)
)";

struct PddlEdits {
  std::string more;
  std::string goal = "(at b1 port-1)";
  std::string metric = "(:metric minimize (total-cost))";

  std::string domain() const { return absl::StrReplaceAll(kVans, {{"MORE", more}}); }
  std::string problem() const {
    return absl::StrReplaceAll(kTrip, {{"GOAL", goal}, {"METRIC", metric}});
  }
  PddlProblem Read() const { return ReadPddlProblem(problem(), "p", domain(), "d"); }
  State Start() const {
    PddlProblem read = Read();
    if (!read.state) throw std::runtime_error(Shown(read.diagnostics));
    return *std::move(read.state);
  }
};

}  // namespace surefoot
