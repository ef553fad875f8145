"""Stores an agent's role, and creates or loads its instance."""

from pathlib import Path

from surefoot._binding import Binding
from surefoot._errors import BindingError, ServiceError
from surefoot._mirror import Mirror
from surefoot._objects import encode_objects
from surefoot._options import AttachOptions, check_names
from surefoot._role import role_of
from surefoot._session import Session
from surefoot._transport import Transport
from surefoot._values import encode_state
from surefoot.v1 import instance_service_pb2 as instances
from surefoot.v1 import role_pb2
from surefoot.v1 import role_service_pb2 as roles


async def attach(
    transport: Transport, subject: object, name: str, options: AttachOptions
) -> Session:
    check_names(options, AttachOptions)
    if isinstance(subject, type):
        raise BindingError(f"attach an object, such as {subject.__name__}(), not its class")
    role = await _store_role(transport, subject, options)
    binding = Binding(subject, role)
    mirror = Mirror(role, binding, options.get("sensor_timeout", 10.0))
    objects = options.get("objects", {})
    create = instances.CreateInstanceRequest(
        name=name, role=role.name, objects=encode_objects(objects)
    )
    encode_state(mirror.take_initial(), create.state)
    instance, created = await _create_or_get(transport, create)
    if instance.role != role.name:
        raise BindingError(f"the instance {name} has the role {instance.role}, not {role.name}")
    mirror.load(instance)
    session = Session(transport, role, binding, mirror, instance, options.get("on_doubt"))
    if objects and not created:
        await session.add_objects(objects)
    return session


async def _store_role(
    transport: Transport, subject: object, options: AttachOptions
) -> role_pb2.Role:
    if "role_name" in options:
        if "role_file" in options:
            raise TypeError("give role_file or role_name, not both")
        get = roles.GetRoleRequest(name=options["role_name"])
        return (await transport.call(get, roles.GetRoleResponse)).stored.role
    if "role_file" in options:
        path = Path(options["role_file"])
        source = role_pb2.Source(filename=str(path), text=path.read_text(encoding="utf-8"))
        put = roles.PutRoleRequest(source=source)
    else:
        put = roles.PutRoleRequest(role=role_of(type(subject)))
    # Storing a role changes it for every agent, so one that cannot be bound is not stored.
    validate = roles.ValidateRoleRequest(**{field.name: value for field, value in put.ListFields()})
    validated = await transport.call(validate, roles.ValidateRoleResponse)
    if validated.valid:
        Binding(subject, validated.role)
    return (await transport.call(put, roles.PutRoleResponse)).stored.role


async def _create_or_get(
    transport: Transport, create: instances.CreateInstanceRequest
) -> tuple[instances.Instance, bool]:
    try:
        return (await transport.call(create, instances.CreateInstanceResponse)).instance, True
    except ServiceError as error:
        if not error.reason or not create.name:
            raise
        refusal = error
    # Defaults that an existing instance has no use for must not keep the agent from it.
    try:
        get = instances.GetInstanceRequest(name=create.name)
        return (await transport.call(get, instances.GetInstanceResponse)).instance, False
    except ServiceError:
        if refusal.reason == "INSTANCE_EXISTS":
            raise
        raise refusal from None
