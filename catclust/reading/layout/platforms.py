"""What is known about each survey platform's exports. A new platform is one more entry."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from catclust.reading.options import Role


@dataclass(frozen=True)
class Platform:
    """Patterns match whole column names in lower case."""

    name: str
    signature: str
    """Names that other files rarely have. `needed` different ones must occur."""
    own_columns: Mapping[Role, str]
    needed: int = 2
    first_column: str = ".*"

    def role_of(self, name: str) -> Role | None:
        name = name.lower()
        return next((role for role, names in self.own_columns.items() if re.fullmatch(names, name)), None)


PLATFORMS = (
    Platform(
        "Qualtrics",
        signature=r"responseid|responseset|recordeddate|ipaddress|distributionchannel|userlanguage"
        r"|duration \(in seconds\)|recipientemail|locationlatitude",
        needed=3,
        own_columns={
            "id": "responseid|_recordid",
            "timestamp": "startdate|enddate|recordeddate",
            "contact": "ipaddress|name|emailaddress|(panel-)?recipient(lastname|firstname|email)"
            "|(location-)?location(latitude|longitude)|(panel-)?external(data)?reference",
            "metadata": r"status|progress|duration( \(in seconds\))?|finished|responseset(id)?|userlanguage"
            "|distributionchannel|(location-)?locationaccuracy"
            "|q_(recaptcha|relevantid|ballot|total|url|lang|dup).*"
            r"|q(id)?\d+_(first.click|last.click|page.submit|click.count"
            "|browser|version|os|operating system|resolution)"
            r"|(q|qid|fl_|bl_)\d\w*[_-]do([_-].*)?|do-.*|qid\d+_text_.*|.*_file_(id|name|size|type)|sc0|sc_\w+",
            "free_text": ".*[_-]text",
        },
    ),
    Platform(
        "SurveyMonkey",
        signature="respondent ?id|collector ?id",
        own_columns={
            "id": "respondent ?id",
            "timestamp": "(start|end) ?date",
            "contact": "ip address|email address|(first|last) ?name",
            "metadata": r"collector ?id|custom data( \d+)?",
        },
    ),
    Platform(
        "Microsoft Forms",
        signature="start time|completion time",
        own_columns={
            "id": "id",
            "timestamp": "(start|completion|last modified|grade posted) time",
            "contact": "email|name",
            "metadata": "language|total points|quiz feedback|(points|feedback) - .*",
        },
    ),
    Platform(
        "LimeSurvey",
        signature="date submitted|last page|start language|submitdate|lastpage|startlanguage",
        own_columns={
            "id": "(id\\. )?response id|id",
            "timestamp": "date (submitted|started|last action)|submitdate|startdate|datestamp",
            "contact": "ip address|ipaddr|token|access code|first name|last name|email address",
            "metadata": "last ?page|start ?language|seed|referrer url|refurl|total time|interviewtime"
            r"|(group|question) time: .*|grouptime\d+",
            "free_text": r".*\[(other|comment|other comment)\]",
        },
    ),
    Platform(
        "REDCap",
        signature=r"redcap_\w+|\w+_complete|complete\?|\w+___\w+|.*\(choice=.*\)|record[_ ]id",
        first_column=".*(id|record|subject|participant|number).*",
        own_columns={
            "id": "record[_ ]id|study[_ ]id",
            "timestamp": r"\w+_timestamp|survey timestamp",
            "contact": "redcap_survey_identifier|survey identifier",
            "metadata": r"redcap_\w+|\w+_complete|complete\?|event name|repeat (instrument|instance)"
            "|data access group",
        },
    ),
    Platform(
        "KoBo",
        signature="_id|_uuid|_submission_time|_index|_validation_status|__version__|submissiondate|meta.instanceid",
        own_columns={
            "id": "_id|_uuid|key|meta.(instanceid|rootuuid)|instanceid",
            "timestamp": "start|end|today|_submission_time|submissiondate",
            "contact": "username|phonenumber|deviceid|subscriberid|simserial|_submitted_by|_geolocation.*"
            "|_.*_(latitude|longitude|altitude|precision)",
            "metadata": "_(index|validation_status.*|notes|status|tags|xform_id_string|attachments|parent_.*)"
            "|_+version_.*|audit.*|formhub.uuid",
        },
    ),
    Platform(
        "Typeform",
        signature=r"#|(start|stage|submit) date \(utc\)|network id",
        own_columns={
            "id": "#",
            "timestamp": r"(start|stage|submit) date \(utc\)",
            "contact": "network id",
            "metadata": "response type|tags|ending|score|price|winning_outcome_id|utm_.*",
            "free_text": "other",
        },
    ),
    Platform(
        "Google Forms",
        signature="timestamp|zeitstempel|horodateur|marca temporal|carimbo de data/hora|tijdstempel",
        needed=1,
        first_column="timestamp|zeitstempel|horodateur|marca temporal|carimbo de data/hora|tijdstempel",
        own_columns={
            "timestamp": "timestamp|zeitstempel|horodateur|marca temporal|carimbo de data/hora|tijdstempel",
            "contact": "email address|username",
            "metadata": r"total score|.* \[(score|feedback)\]",
        },
    ),
)


def platform_of(names: Sequence[str], known: str | None) -> Platform | None:
    """The platform that the header rows gave away, or else the first whose signature the names match."""
    if known:
        return next(platform for platform in PLATFORMS if platform.name == known)
    lines = "\n".join(name[-200:] for name in names).lower()
    for platform in PLATFORMS:
        found = {match[0] for match in re.finditer(f"^(?:{platform.signature})$", lines, re.MULTILINE)}
        if len(found) >= platform.needed and re.fullmatch(platform.first_column, names[0].lower()):
            return platform
    return None
