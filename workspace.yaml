# The season's folder is in the environment variable THROUGHBALL_SEASON.
load_from:
  - python_module:
      module_name: throughball.orchestration.definitions
      attribute: defs
      location_name: throughball
