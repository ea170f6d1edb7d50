# 没有 ai-orch/config.yaml 时读取。去掉键前的 # 即生效；与 general-config.yaml 重复的键以本文件为准。

# 提议记忆记录的 agent。设了它才能蒸馏会话和对话。
# curator: claude-code

# agent 最多可以沉默多少秒。
# idle_seconds: 900

# 单次运行和每天的美元上限。agent 不报价格时按 token 计。
# run_budget_usd: 10
# day_budget_usd: 150
# day_budget_tokens: 300000000

# 额外传给 agent 的环境变量名。
# env: [HTTPS_PROXY]
