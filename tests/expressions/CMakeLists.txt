surefoot_test(expressions_test
  SOURCES decimal_test.cc meaning_test.cc mistakes_test.cc printer_test.cc text_test.cc
  PRIVATE surefoot_formats)
