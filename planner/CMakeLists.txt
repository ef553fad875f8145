# One library for each stage. A stage may use only those above it.
add_subdirectory(expressions)
add_subdirectory(roles)
add_subdirectory(formats)
add_subdirectory(grounding)
add_subdirectory(search)
add_subdirectory(explanations)
add_subdirectory(runs)
