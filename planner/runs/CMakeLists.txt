surefoot_library(surefoot_runs
  SOURCES
    attempts.cc commitments.cc doubts.cc drift.cc effects.cc footprint.cc history.cc holdups.cc
    itinerary.cc late_reports.cc memory.cc misses.cc remembering.cc removal.cc run.cc run_alarms.cc
    run_ending.cc run_goals.cc run_objects.cc run_outcomes.cc run_plans.cc run_restoring.cc
    run_result.cc run_steps.cc run_stopping.cc run_waiting.cc standing.cc start.cc stopping.cc
    suspensions.cc undone.cc
  PUBLIC surefoot_analysis)
