# An Open Job Description template that tires a library of clips on a farm: see docs/commands.md.
specificationVersion: jobtemplate-2023-09
name: Winded bake
description: Bakes a folder of clips in shards, and merges their reports into Output/report.json.

parameterDefinitions:
  - name: Clips
    type: PATH
    objectType: DIRECTORY
    dataFlow: IN
    description: The folder of fresh clips, with its subfolders.
  - name: Output
    type: PATH
    objectType: DIRECTORY
    dataFlow: INOUT
    description: The folder for the tired clips. Those that are up to date in it are skipped.
  - name: Shards
    type: INT
    default: 4
    minValue: 1
    maxValue: 1024
    description: How many tasks share the clips.
  - name: Fatigue
    type: STRING
    default: ""
    description: Levels, such as 0.2,0.5. Empty for the preset's, or 0.3.
  - name: Preset
    type: STRING
    default: ""
    description: A preset's name, or a file that every worker can read.
  - name: Settings
    type: STRING
    default: ""
    description: A file of overrides, clip by clip, that every worker can read.
  - name: Format
    type: STRING
    default: ""
    description: Such as fbx or glb. Empty for each clip's own.
  - name: Target
    type: STRING
    default: none
    allowedValues: [none, unity, unreal]
    description: The engine that the clips are for.
  - name: Option
    type: STRING
    default: --jobs=1
    description: One more option of `winded bake`, such as --all-actions or --freedom=full.
  - name: Program
    type: STRING
    default: blender
    description: A Blender in which Winded is enabled, or a Python in which it is installed.
  - name: Launch
    type: STRING
    default: -c
    allowedValues: [-c, -m]
    description: -c for a Blender, and -m for a Python.

steps:
  - name: Bake
    parameterSpace:
      taskParameterDefinitions:
        - name: Shard
          type: INT
          range: 1-{{Param.Shards}}
    script:
      actions:
        onRun:
          command: "{{Param.Program}}"
          args:
            - "{{Param.Launch}}"
            - winded
            - bake
            - "{{Param.Clips}}"
            - --output={{Param.Output}}/
            - --fatigue={{Param.Fatigue}}
            - --preset={{Param.Preset}}
            - --settings={{Param.Settings}}
            - --format={{Param.Format}}
            - --target={{Param.Target}}
            - "{{Param.Option}}"
            - --shard={{Task.Param.Shard}}/{{Param.Shards}}
            - --report={{Param.Output}}/.winded/{{Param.Shards}}-shards/{{Task.Param.Shard}}.json
            # A bad clip fails the next step instead, which would otherwise never run.
            - --exit-zero

  - name: Report
    dependencies:
      - dependsOn: Bake
    script:
      actions:
        onRun:
          command: "{{Param.Program}}"
          args:
            - "{{Param.Launch}}"
            - winded
            - merge
            - "{{Param.Output}}/.winded/{{Param.Shards}}-shards"
            - --output={{Param.Output}}/report.json
