# Settings for lazycoder. Every key is optional: remove the "# " before those you want.
# `lazycoder config` checks this file and shows what is in force.

# fail-on: block # never, block, request-changes or auto
# max-cost: 5 # dollars for one run

# ignore: # written as in .gitignore
#   - docs/
#   - '*.snap'

# rules: # `lazycoder rules` lists them
#   R15: off
#   R14: low

# paths:
#   auth/:
#     mode: separate
#     instructions: Every handler must check the session first.
