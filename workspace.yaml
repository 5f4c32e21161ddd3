load_from:
  - python_module:
      module_name: warehouse.definitions
      location_name: warehouse
