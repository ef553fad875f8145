surefoot_library(surefoot_expressions
  SOURCES
    check_assignments.cc check_names.cc checker.cc decimal.cc lexer.cc names.cc object_table.cc
    parser.cc printer.cc reads.cc scalar.cc spelling.cc syntax.cc text.cc token_cursor.cc value.cc
  PUBLIC surefoot_base absl::int128 absl::str_format)
