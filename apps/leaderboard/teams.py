"""Forming, joining and leaving teams. A person is in one team a benchmark."""

from django.db import IntegrityError, transaction

from apps.accounts.models import User, Visitor
from apps.accounts.tokens import new_secret
from apps.leaderboard.models import Benchmark, Member, Team
from workers.errors import InputError


def team_of(user: Visitor, benchmark: Benchmark) -> Team | None:
    return benchmark.teams.filter(members__user=user.pk).first() if user.is_authenticated else None


def lock(team: Team) -> Team:
    """Hold the team's row to the end of the transaction, so that its members act one at a time."""
    if locked := Team.objects.select_for_update().filter(pk=team.pk).first():
        return locked
    raise InputError("This team is gone: its last member left.")


@transaction.atomic
def form_team(user: User, benchmark: Benchmark, name: str) -> Team:
    try:
        team = benchmark.teams.create(name=" ".join(name.split()))
    except IntegrityError:
        raise InputError("Another team has this name. To join it, ask a member for its link.") from None
    join(user, team)
    return team


@transaction.atomic
def join(user: User, team: Team) -> None:
    try:
        Member.objects.create(benchmark_id=team.benchmark_id, team=lock(team), user=user)
    except IntegrityError:
        raise InputError("You are in a team of this benchmark already.") from None


def renew_link(team: Team) -> Team:
    team.invite_secret = new_secret()
    team.save(update_fields=["invite_secret"])
    return team


@transaction.atomic
def leave(user: User, team: Team) -> None:
    if lock(team).disqualified or team.submissions.exists():
        # A new team would come with a new quota.
        raise InputError("A team that has submitted cannot be left. Ask an organiser.")
    team.members.filter(user=user).delete()
    if not team.members.exists():
        team.delete()
