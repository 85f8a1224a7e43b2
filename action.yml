name: Set up Foothill
description: Installs Foothill, PyTorch and torch-npu, so that `pytest --npu` runs on this runner

inputs:
  python:
    description: The interpreter of the environment to install into
    default: python
  torch:
    description: >-
      A version of PyTorch, such as "2.13", or "none" for a project without it. By default, the
      installed one is kept
    default: ""
  wheel:
    description: The path or URL of a wheel of Foothill, in place of the action's own
    default: ""

runs:
  using: composite
  steps:
    - id: sources
      name: Identify the sources
      if: inputs.wheel == ''
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find CMakeLists.txt pyproject.toml cmake include packaging python src tools -type f \
          -print0 | LC_ALL=C sort -z | xargs -0 cat /etc/os-release | sha256sum | cut -c1-32)
        {
          echo "key=foothill-$(uname -m)-$hash"
          echo "repository=$REPOSITORY"
          echo "ref=$REF"
        } >>"$GITHUB_OUTPUT"

    - id: cache
      if: inputs.wheel == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/foothill-wheel
        key: ${{ steps.sources.outputs.key }}

    - name: Download the release's wheel, or else build one
      if: inputs.wheel == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        PYTHON: ${{ inputs.python }}
        REPOSITORY: ${{ steps.sources.outputs.repository }}
        REF: ${{ steps.sources.outputs.ref }}
      run: |
        wheels=$RUNNER_TEMP/foothill-wheel
        if [ -z "$REF" ] || ! gh release download "$REF" --repo "$REPOSITORY" --dir "$wheels" \
          --pattern "foothill-*_$(uname -m).whl"; then
          "$GITHUB_ACTION_PATH/scripts/install-packages" build
          "$PYTHON" -m pip wheel --wheel-dir "$wheels" "$GITHUB_ACTION_PATH"
        fi

    # Now, and not after the job, since a job that fails saves no cache.
    - if: inputs.wheel == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/foothill-wheel
        key: ${{ steps.sources.outputs.key }}

    - name: Install
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
        TORCH: ${{ inputs.torch }}
        WHEEL: ${{ inputs.wheel }}
      run: |
        "$PYTHON" -m pip install "${WHEEL:-$(echo "$RUNNER_TEMP"/foothill-wheel/foothill-*.whl)}"
        scripts=$("$PYTHON" -c 'import sysconfig; print(sysconfig.get_path("scripts"))')
        echo "$scripts" >>"$GITHUB_PATH"
        if [ "$TORCH" != none ]; then
          "$scripts/foothill" setup --python "$PYTHON" ${TORCH:+--torch "$TORCH"}
        fi
