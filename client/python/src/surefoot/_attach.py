"""Stores an agent's role, and creates or loads its instance."""

from pathlib import Path

from surefoot._binding import Binding
from surefoot._errors import BindingError, ServiceError
from surefoot._mirror import Mirror
from surefoot._objects import encode_objects
from surefoot._options import AttachOptions, RoleOptions, check_names
from surefoot._role import role_of
from surefoot._session import Session
from surefoot._transport import Transport
from surefoot._values import encode_state
from surefoot._work import Work
from surefoot.v1 import instance_service_pb2 as instances
from surefoot.v1 import role_pb2
from surefoot.v1 import role_service_pb2 as roles


async def attach(work: Work, subject: object, name: str, options: AttachOptions) -> Session:
    check_names(options, AttachOptions)
    if isinstance(subject, type):
        raise BindingError(f"attach an object, such as {subject.__name__}(), not its class")
    transport, objects = work.transport, options.get("objects", {})
    role = (await store_role(transport, subject, options)).role
    binding = Binding(subject, role)
    mirror = Mirror(binding, options.get("sensor_timeout", 10.0))
    initial = mirror.take_initial()
    instance, existed = None, True
    if options.get("create", True):
        create = instances.CreateInstanceRequest(
            name=name, role=role.name, objects=encode_objects(objects), keep_existing=bool(name)
        )
        encode_state(initial, create.state)
        try:
            created = await transport.call(create, instances.CreateInstanceResponse)
            instance, existed = created.instance, created.existed
        except ServiceError as error:
            if error.reason != "INSTANCE_EXISTS":
                raise
    if not instance:
        get = instances.GetInstanceRequest(name=name)
        instance = (await transport.call(get, instances.GetInstanceResponse)).instance
    if instance.role != role.name:
        raise BindingError(f"the instance {name} has the role {instance.role}, not {role.name}")
    session = Session(work, binding, mirror, instance, options.get("on_doubt"))
    if objects and existed:
        await session.add_objects(objects)
    return session


async def fetch_role(transport: Transport, name: str, version: int) -> roles.StoredRole:
    get = roles.GetRoleRequest(name=name, version=version)
    return (await transport.call(get, roles.GetRoleResponse, patient=True)).stored


async def store_role(
    transport: Transport, subject: object, options: RoleOptions, patient: bool = False
) -> roles.StoredRole:
    """The role that the options give or name, once it is stored and known to fit the subject."""
    if "role_name" in options:
        if "role_file" in options:
            raise TypeError("give role_file or role_name, not both")
        get = roles.GetRoleRequest(name=options["role_name"])
        stored = (await transport.call(get, roles.GetRoleResponse, patient=patient)).stored
        Binding(subject, stored.role)
        return stored
    if "role_file" in options:
        path = Path(options["role_file"])
        source = role_pb2.Source(filename=str(path), text=path.read_text(encoding="utf-8"))
        put = roles.PutRoleRequest(source=source)
    else:
        put = roles.PutRoleRequest(role=role_of(type(subject)))
    # Storing a role changes it for every agent, so one that cannot be bound is not stored.
    validate = roles.ValidateRoleRequest(**{field.name: value for field, value in put.ListFields()})
    validated = await transport.call(validate, roles.ValidateRoleResponse, patient=patient)
    if validated.valid:
        Binding(subject, validated.role)
    put.refuse_earlier = not options.get("update_role", False)
    return (await transport.call(put, roles.PutRoleResponse, patient=patient)).stored
