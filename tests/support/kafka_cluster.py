"""A real Kafka broker on loopback, and clients of its makers' own to check weir with."""

import subprocess
import uuid
from pathlib import Path

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, Producer, TopicPartition
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    AdminClient,
    NewPartitions,
    NewTopic,
    ResourcePatternType,
    ResourceType,
)
from processes import wait_until

TOOL = Path(__file__).resolve().parents[2] / "tools" / "kafka"
PASSWORD = 'op3n "s\\esame'
JAAS_PASSWORD = PASSWORD.replace("\\", "\\\\").replace('"', '\\"')
LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required"
SCRAM_LOGIN = "org.apache.kafka.common.security.scram.ScramLoginModule required"
QUIET = {"log_level": 0}


class Cluster:
    """Anyone may do anything through `servers`. Through `secure_servers`, with SASL over TLS, so
    may the user `admin`, but `guest` only what `allow` has granted."""

    def __init__(self, folder, brokers=1, agents=()):
        self.folder = folder
        self.replicas = brokers
        self.certificate = folder / "certificate.pem"
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
            + ["-nodes", "-subj", "/CN=broker", "-addext", "subjectAltName=IP:127.0.0.1"]
            + ["-keyout", "key.pem", "-out", "certificate.pem"],
            cwd=folder,
            check=True,
            capture_output=True,
        )
        store = folder / "store.pem"
        store.write_text((folder / "key.pem").read_text() + self.certificate.read_text())
        users = f'{LOGIN} user_admin="p" user_guest="{JAAS_PASSWORD}";'.replace("\\", "\\\\")
        settings = {
            "auto.create.topics.enable": "false",
            "log.retention.ms": -1,  # the tests write old timestamps
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS;User:admin",
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256",
            "listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config": f"{SCRAM_LOGIN};",
            "listener.name.sasl_ssl.plain.sasl.jaas.config": users,
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": store,
            "default.replication.factor": brokers,
            "offsets.topic.replication.factor": brokers,
            "transaction.state.log.replication.factor": brokers,
            "min.insync.replicas": min(brokers, 2),
            "transaction.state.log.min.isr": min(brokers, 2),
        }
        flags = [f"--set={key}={value}" for key, value in settings.items()]
        flags += [f"--agent={name}" for name in agents]
        self.servers = self.tool("start", f"--brokers={brokers}", "--listener=SASL_SSL", *flags)
        self.secure_servers = (folder / "broker-1" / "SASL_SSL").read_text()
        self.client = {"bootstrap.servers": self.servers, **QUIET}

    def tool(self, action, *flags):
        return subprocess.check_output([TOOL, action, self.folder, *flags], text=True).strip()

    def ask(self, request, *arguments):
        admin = AdminClient(self.client)
        return [answer.result() for answer in getattr(admin, request)(*arguments).values()]

    def wait_for_partitions(self, topic, count):
        def are_there():
            found = AdminClient(self.client).list_topics(topic, 10).topics[topic].partitions
            return len(found) == count and all(p.leader > 0 for p in found.values())

        wait_until(are_there)

    def topic(self, partitions=1, name=None, **config):
        name = name or f"t-{uuid.uuid4().hex[:12]}"
        config = {key.replace("_", "."): value for key, value in config.items()}
        self.ask("create_topics", [NewTopic(name, partitions, self.replicas, config=config)])
        self.wait_for_partitions(name, partitions)
        return name

    def widen(self, topic, partitions):
        self.ask("create_partitions", [NewPartitions(topic, partitions)])
        self.wait_for_partitions(topic, partitions)

    def topics(self):
        return set(AdminClient(self.client).list_topics(timeout=60).topics)

    def delete(self, topic):
        self.ask("delete_topics", [topic])
        wait_until(lambda: topic not in self.topics())

    def delete_before(self, topic, offset):
        self.ask("delete_records", [TopicPartition(topic, 0, offset)])

    def allow(self, operation, kind, prefix):
        binding = AclBinding(
            ResourceType[kind],
            prefix,
            ResourcePatternType.PREFIXED,
            "User:guest",
            "*",
            AclOperation[operation],
            AclPermissionType.ALLOW,
        )
        self.ask("create_acls", [binding])

    def agent_url(self, name, broker=1):
        return (self.folder / f"broker-{broker}" / name).read_text()

    def send(self, topic, messages):
        """Each is a value, or the arguments of `produce`."""
        producer = Producer({**self.client, "enable.idempotence": True, "linger.ms": 1})
        for message in messages:
            given = message if isinstance(message, dict) else {"value": message}
            producer.produce(topic, **given)
        assert producer.flush(60) == 0

    def consumer(self, **settings):
        own = {"group.id": "check", "enable.auto.commit": False, "fetch.wait.max.ms": 10}
        return Consumer({**self.client, **own, **settings})

    def read(self, topic, isolation="read_committed"):
        """All that is there, by partition and offset."""
        reader = self.consumer(**{"enable.partition.eof": True, "isolation.level": isolation})
        left = set(reader.list_topics(topic, 60).topics[topic].partitions)
        reader.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in left])
        found = []
        while left:
            for message in reader.consume(10_000, 0.02):
                if not message.error():
                    found.append(message)
                elif message.error().code() == KafkaError._PARTITION_EOF:
                    left.discard(message.partition())
        reader.close()
        return sorted(found, key=lambda message: (message.partition(), message.offset()))

    def values(self, topic):
        return [message.value().decode() for message in self.read(topic)]

    def committed(self, group, topic, partitions=1):
        reader = self.consumer(**{"group.id": group})
        found = reader.committed([TopicPartition(topic, n) for n in range(partitions)], 60)
        reader.close()
        return [position.offset for position in found]

    def table(self, name, columns, topic, options=(), connector="kafka"):
        """JSON from the beginning, unless the options say otherwise. None leaves one out."""
        usual = {"connector": connector, "topic": topic}
        usual["properties.bootstrap.servers"] = self.servers
        if connector == "kafka":
            usual |= {"format": "json", "scan.startup.mode": "earliest-offset"}
        given = {key: value for key, value in (usual | dict(options)).items() if value is not None}
        quoted = (
            f"'{key}' = '{str(value).replace(chr(39), chr(39) * 2)}'"
            for key, value in given.items()
        )
        return f"CREATE TABLE {name} ({columns}) WITH ({', '.join(quoted)});\n"

    def as_guest(self, password=JAAS_PASSWORD):
        return {
            "properties.bootstrap.servers": self.secure_servers,
            "properties.security.protocol": "SASL_SSL",
            "properties.sasl.mechanism": "PLAIN",
            "properties.sasl.jaas.config": f'{LOGIN} username="guest" password="{password}";',
            "properties.ssl.truststore.type": "PEM",
            "properties.ssl.truststore.location": self.certificate,
        }
