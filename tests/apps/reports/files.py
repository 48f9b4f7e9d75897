"""Small reports of the game North v South."""

import json


def table(*rows):
    return "\n".join(["minute,event,team,player", *rows])


def season(*matches):
    """In OpenLigaDB's form. Each match is (date, home, away, minutes of the home side's goals)."""
    return json.dumps(
        [
            {
                "matchID": number,
                "matchDateTime": f"{day}T15:30:00",
                "team1": {"teamName": home},
                "team2": {"teamName": away},
                "matchIsFinished": True,
                "matchResults": [
                    {
                        "resultTypeID": 2,
                        "resultName": "Endergebnis",
                        "pointsTeam1": len(minutes),
                        "pointsTeam2": 0,
                    }
                ],
                "goals": [
                    {
                        "goalID": goal,
                        "scoreTeam1": goal,
                        "scoreTeam2": 0,
                        "matchMinute": minute,
                        "goalGetterName": "Nine",
                    }
                    for goal, minute in enumerate(minutes, 1)
                ],
            }
            for number, (day, home, away, minutes) in enumerate(matches)
        ]
    )


def tagging(*instances):
    """In Sportscode's form. Each instance is (code, its middle in seconds)."""
    rows = (
        f"<instance><ID>{number}</ID><start>{at_s - 5}</start><end>{at_s + 5}</end>"
        f"<code>{code}</code></instance>"
        for number, (code, at_s) in enumerate(instances)
    )
    return f"<file><ALL_INSTANCES>{''.join(rows)}</ALL_INSTANCES></file>"


def events_of(game, *names):
    names = names or ("reported_minute", "kind", "side", "player_name")
    return list(game.events.order_by("reported_minute", "video_s", "pk").values_list(*names))
