# Scans a pull request with no server. docs/action.md has the workflow to use it in.
name: holdgate
description: Says what a pull request will make trusted tools run, and fails if that needs a person.
branding: {icon: shield, color: blue}

inputs:
  token:
    description: A token that can read contents and pull requests.
    default: ${{ github.token }}
  power:
    description: Leave out what runs with less. One of contained, privileged and workstation.
    default: contained

runs:
  using: composite
  steps:
    - name: Build holdgate
      shell: bash
      env:
        GOTOOLCHAIN: auto
      run: go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/holdgate" ./cmd/holdgate
    - name: Scan the pull request
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        HOLDGATE_GITHUB_URL: ${{ github.api_url }}
        POWER: ${{ inputs.power }}
        NUMBER: ${{ github.event.pull_request.number }}
        HEAD: ${{ github.event.pull_request.head.sha }}
      run: |
        : "${NUMBER:?holdgate needs the event of a pull request}"
        "$RUNNER_TEMP/holdgate" scan --pr "$GITHUB_REPOSITORY#$NUMBER" --head "$HEAD" --power "$POWER" --format github
