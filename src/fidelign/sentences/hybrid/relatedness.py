def judge(stage):
    return [True] * len(stage.paths)
