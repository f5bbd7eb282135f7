#!/bin/sh
# Segments a survey with curl and jq, and saves the report and each respondent's segment in this folder.
# Usage: segment.sh FILE. Set CATCLUST_URL for another server, and CATCLUST_KEY if it has keys.
set -eu
url=${CATCLUST_URL:-http://127.0.0.1:8000}

call() {
    reply=$(curl --silent --show-error --fail-with-body ${CATCLUST_KEY:+--oauth2-bearer "$CATCLUST_KEY"} "$@") || {
        printf '%s\n' "$reply" >&2
        return 1
    }
    printf '%s\n' "$reply"
}

# The file is the body, and options go in the query string. The reply is the result or, if that takes
# longer than the wait, the job. Both have the same id.
reply=$(call --header "Prefer: wait=10" --data-binary "@$1" "$url/v1/segmentations?k=4")
id=$(printf '%s' "$reply" | jq --raw-output .id)

# The stream of events ends when the job has finished.
call "$url/v1/jobs/$id/events" >/dev/null

result=$(call "$url/v1/segmentations/$id")
printf '%s' "$result" | jq --raw-output '.segments[] | "\(.number). \(.name) (\(.size))"'
call "$url/v1/segmentations/$id/report.html" >report.html
call "$url/v1/segmentations/$id/memberships.csv" >memberships.csv
