import re
from pathlib import Path

import kubernetes_validate
import yaml
from prometheus_client import generate_latest

from paraph.jobs.wire import Stage
from paraph.settings import Settings
from paraph_workers.broker import ORDINARY
from paraph_workers.metrics import metrics_of

ROOT = Path(__file__).parents[1]


def loaded(name):
    return yaml.safe_load((ROOT / name).read_text())


def test_compose_opens_no_port_beyond_loopback_and_checks_every_service():
    services = loaded("docker-compose.yml")["services"].values()
    assert {port.partition(":")[0] for service in services for port in service.get("ports", [])} == {"127.0.0.1"}
    assert all(service["healthcheck"]["test"] for service in services)


def test_kubernetes_runs_the_commands_that_compose_does_and_gives_them_time_to_drain():
    services, items = loaded("docker-compose.yml")["services"], loaded("deploy/kubernetes/paraph.yaml")["items"]
    for item in items:
        kubernetes_validate.validate(item, "1.33", strict=True)
    pods = {
        item["metadata"]["name"]: item["spec"]["template"]["spec"] for item in items if item["kind"] == "Deployment"
    }
    composed = {f"paraph-{name}": service["command"] for name, service in services.items() if "build" in service}
    assert {name: pod["containers"][0]["command"] for name, pod in pods.items()} == composed
    assert min(pod["terminationGracePeriodSeconds"] for pod in pods.values()) > Settings().stage_limit_s


def test_keda_watches_each_queues_own_list():
    specs = [
        item["spec"] for item in loaded("deploy/kubernetes/scaling.yaml")["items"] if item["kind"] == "ScaledObject"
    ]
    watched = {spec["scaleTargetRef"]["name"]: spec["triggers"][0]["metadata"]["listName"] for spec in specs}
    assert watched == {f"paraph-{stage}": f"{stage}:{ORDINARY}" for stage in Stage}


def test_alerts_use_only_metrics_that_are_served(service):
    served = set(re.findall(r"^paraph_\w+", generate_latest(metrics_of(service.ledger)).decode(), re.MULTILINE))
    rules = loaded("deploy/alerts.yml")["groups"][0]["rules"]
    assert set() < {name for rule in rules for name in re.findall(r"paraph_\w+", rule["expr"])} <= served
