# Lints, reviews and builds the policies in policies/. Copy this file to .github/workflows/, and set
# the repository variables POSTERN_URL and POSTERN_REVISION to the git address and commit of Postern.
name: policies

on: [push, pull_request]

permissions:
  contents: read

jobs:
  policies:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # a pull request is checked out as a merge, whose first parent is its base

      - name: Install Postern
        env:
          URL: ${{ vars.POSTERN_URL }}
          REVISION: ${{ vars.POSTERN_REVISION }}
        run: |
          git clone "$URL" "$RUNNER_TEMP/postern"
          cd "$RUNNER_TEMP/postern"
          git checkout "$REVISION"
          make -j"$(nproc)" setup install PREFIX="$HOME/.local"
          echo "$HOME/.local/bin" >>"$GITHUB_PATH"

      - name: Lint
        run: postern lint --strict --format github policies

      - name: Build
        run: |
          postern build --locked policies --out-dir launchers
          tar czf launchers.tar.gz launchers

      # An artifact loses file modes, so the launchers travel in a tarball.
      - uses: actions/upload-artifact@v4
        with:
          name: launchers
          path: launchers.tar.gz

      - name: Fail if the pull request allows more
        if: github.event_name == 'pull_request'
        run: postern diff --git HEAD^1 policies
