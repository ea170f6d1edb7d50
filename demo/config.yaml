# The demo's agents are scripts. For real ones, write claude-code and codex here.
implementer: scripted-implementer
reviewer: scripted-reviewer
target: main
checks: [node --test]
