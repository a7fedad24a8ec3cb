name: Release

# Run by hand on an earlier vX.Y.Z tag, this moves the major tag back to it and publishes nothing.
on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+']
  workflow_dispatch:

permissions:
  contents: read

concurrency: release

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  move-major-tag:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - name: Check that the tag is the package's version
        run: |
          version="v$(node -p "require('./package.json').version")"
          if [ "$GITHUB_REF" != "refs/tags/$version" ]; then
            echo "::error::package.json says $version. Run this workflow on the tag of that name."
            exit 1
          fi
      - run: git push --force origin "HEAD:refs/tags/${GITHUB_REF_NAME%%.*}"

  publish:
    needs: move-major-tag
    if: github.event_name == 'push' && vars.PUBLISH_CLI == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
          package-manager-cache: false
      # Trusted publishing compares this field with the repository that the workflow runs in.
      - run: npm pkg set "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      - run: npm publish --access public
