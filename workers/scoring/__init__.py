"""Scores action spotting as SoccerNet's evaluator does. Start at `workers.scoring.evaluation.evaluate`."""
