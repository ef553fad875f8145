name: Site
description: Keeps a page published
state:
  title: Hello
  ready: {type: bool}
  published: {type: string}
goals:
  - {name: current, condition: published == title}
actions:
  - {name: prepare, precondition: not ready, postcondition: ready = true, idempotent: true}
  - {name: publish, precondition: ready, postcondition: published = title}
