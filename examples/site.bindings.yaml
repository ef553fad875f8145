role: site.yaml
actions:
  prepare: mkdir -pv ../build/site
  publish: printf '%s\n' "$STATE_title" | tee ../build/site/title
sensors:
  ready: {test: test -d ../build/site}
  published: cat ../build/site/title 2>/dev/null || true
