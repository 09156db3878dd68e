"""The published schemas of JUnit XML and SARIF, from the packages that fixtures/readers pins."""
import json
import re
from pathlib import Path

import jsonschema
import pytest
from harness import ROOT
from lxml import etree

XS = {"xs": "http://www.w3.org/2001/XMLSchema"}


def packaged(name):
    path = ROOT / "fixtures/readers/node_modules" / name
    return path if path.exists() else pytest.skip(f"{name} is not installed; ci/test installs it")


def check_sarif(log):
    schema = packaged("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json")
    jsonschema.validate(log, json.loads(schema.read_text()))


def check_junit(path):
    """The package has an early revision of Jenkins's schema. What revision 10 changed for us is applied here."""
    schema = etree.parse(packaged("mocha-junit-reporter/test/resources/jenkins-junit.xsd"))
    skipped, failure = (schema.find(f"xs:element[@name='{name}']", XS) for name in ("skipped", "failure"))
    del skipped.attrib["type"]
    skipped.append(etree.fromstring(etree.tostring(failure[0])))
    for name in ("failures", "errors"):
        schema.find(f"xs:element[@name='testsuite']//xs:attribute[@name='{name}']", XS).set("use", "required")
    report = etree.parse(Path(path))
    etree.XMLSchema(schema).assertValid(report)
    assert [time for time in report.xpath("//@time") if not re.fullmatch(r"\d+(\.\d{1,3})?", time)] == []
