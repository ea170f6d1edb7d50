# Read where there is no ai-orch/config.yaml. To set a key, remove the # before it.

# The agent that proposes memory records. Sessions and conversations are distilled only if one is set.
# curator: claude-code

# Seconds that an agent may stay silent.
# idle_seconds: 900

# Dollars for one run, and for one day. Tokens count where an agent reports no price.
# run_budget_usd: 10
# day_budget_usd: 150
# day_budget_tokens: 300000000

# Further environment variables that agents get, by name.
# env: [HTTPS_PROXY]
