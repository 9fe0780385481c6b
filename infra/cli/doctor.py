import argparse
import contextlib
import io
from functools import partial

from infra import doctor
from infra.cli import target
from infra.doctor import alerts, backups


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--send", action="store_true", help="also send each admin a test alert")
    target.add_arguments(parser)


async def run(arguments: argparse.Namespace) -> int:
    checks = doctor.CHECKS | ({"Test alerts": alerts.send} if arguments.send else {})
    if (folder := target.folder(arguments)) and folder.is_public:
        checks["Backups"] = partial(backups.check, folder=folder)
    async with target.services(arguments) as services:
        with contextlib.redirect_stderr(io.StringIO()):  # The logs would only repeat the findings.
            report = await doctor.examine(services, checks)
    for subject, findings in report.items():
        print(subject)
        for finding in findings:
            print(f"  {finding.level:4}  {finding.text}")
            if finding.remedy:
                print(f"        → {finding.remedy}")
    failures = sum(finding.level == "FAIL" for findings in report.values() for finding in findings)
    print(f"\nTo mend: {failures}." if failures else "\nNothing is broken.")
    return 1 if failures else 0
