name: pages
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
concurrency:
  group: pages
jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Check the site's own links, and run lessons in a browser
        run: python start.py test tests/test_export.py tests/test_live.py
      - run: .venv/bin/course export site --live
        env:
          COURSE_REPOSITORY_URL: ${{ github.server_url }}/${{ github.repository }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - name: Report dead links to other sites
        uses: lycheeverse/lychee-action@v2
        with:
          args: --no-progress --scheme https --exclude-all-private --exclude-path site/live 'site/**/*.html'
          fail: false # another site's outage must not hold the course back
  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
