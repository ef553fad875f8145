surefoot_library(surefoot_expressions
  SOURCES
    check_assignments.cc check_names.cc checker.cc lexer.cc names.cc object_table.cc parser.cc
    printer.cc reads.cc scalar.cc spelling.cc syntax.cc text.cc token_cursor.cc value.cc
  PUBLIC
    absl::flat_hash_map absl::flat_hash_set absl::int128 absl::statusor absl::str_format
    absl::strings)
