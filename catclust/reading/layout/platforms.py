"""What is known about each survey platform's exports. A new platform is one more entry."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from catclust.reading.dataset import Column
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
    own_answers: Mapping[str, str] = field(default_factory=dict)
    """For names that a question could have too, what the platform's own column holds."""

    def role_of(self, name: str) -> Role | None:
        name = name.lower()
        return next((role for role, names in self.own_columns.items() if re.fullmatch(names, name)), None)

    def disowns(self, column: Column) -> bool:
        """Whether the column has the name of one of the platform's own, but other answers."""
        return any(
            not re.fullmatch(answers, text.strip().lower())
            for names, answers in self.own_answers.items()
            if re.fullmatch(names, column.name.lower())
            for text in column.cells.sample()
        )


_FORMS_TIMES = (
    "start time|completion time|startzeit|fertigstellungszeit|heure de (début|fin)"
    "|hora de (inicio|finalización)"
)
_GOOGLE_TIMES = "timestamp|zeitstempel|horodateur|marca temporal|carimbo de data/hora|tijdstempel"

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
        signature=_FORMS_TIMES,
        own_answers={_FORMS_TIMES: r".*\d.*\d.*\d.*"},
        own_columns={
            "id": "id",
            "timestamp": f"{_FORMS_TIMES}|(last modified|grade posted) time",
            "contact": "e-?mail|adresse de messagerie|correo electrónico|name|nom|nombre",
            "metadata": "language|sprache|langue|idioma|total points|quiz feedback|(points|feedback) - .*",
        },
    ),
    Platform(
        "LimeSurvey",
        signature=r"(submitdate|lastpage|startlanguage)(\. .*)?|date submitted|last page|start language"
        "|datum abgeschickt|letzte seite|start-sprache|date de soumission|dernière page|langue de départ",
        own_columns={
            "id": r"id(\. .*)?|response id|antwort id|id de la réponse",
            "timestamp": r"(submitdate|startdate|datestamp)(\. .*)?|date (submitted|started|last action)"
            "|datum (abgeschickt|gestartet|letzte aktivität)"
            "|date de (soumission|lancement|la dernière action)",
            "contact": r"(ipaddr|token|firstname|lastname|email)(\. .*)?|ip address|ip-adresse|adresse ip"
            "|access code|code d'accès|first name|last name|email address",
            "metadata": r"(lastpage|startlanguage|seed|refurl|interviewtime|grouptime\d+)(\. .*)?"
            r"|last page|start language|referrer url|total time|(\w+\. )?(group|question) time: .*"
            "|letzte seite|start-sprache|zufallsgeneratorstartwert|weiterleitungs-url"
            "|dernière page|langue de départ|tête de série",
            "free_text": r".*\[(other|comment|other comment|sonstiges|kommentar|autre|commentaire)\]",
        },
    ),
    Platform(
        "REDCap",
        signature=r"redcap_\w+|\w+_complete|complete\?|\w+___\w+|.*\(choice=.*\)|record[_ ]id",
        first_column=".*(id|record|subject|participant|number).*",
        own_answers={r"\w+_complete|complete\?": r"[012](\.0)?|incomplete|unverified|complete"},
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
        signature=_GOOGLE_TIMES,
        needed=1,
        first_column=_GOOGLE_TIMES,
        own_answers={"score": r"[\d.,]+ / \d+"},
        own_columns={
            "timestamp": _GOOGLE_TIMES,
            "contact": "email address|username",
            "metadata": r"(total )?score|.* \[(score|feedback)\]",
        },
    ),
)


def platform_of(columns: Sequence[Column], known: str | None) -> Platform | None:
    """The platform that the header rows gave away, or else the first whose signature the names match."""
    if known:
        return next(platform for platform in PLATFORMS if platform.name == known)
    named = {column.name[-200:].lower(): column for column in columns}
    for platform in PLATFORMS:
        names = filter(re.compile(platform.signature).fullmatch, named)
        n_found = sum(not platform.disowns(named[name]) for name in names)
        if n_found >= platform.needed and re.fullmatch(platform.first_column, columns[0].name.lower()):
            return platform
    return None
