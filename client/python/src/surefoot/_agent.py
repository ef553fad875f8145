from surefoot._maintain import Maintainer
from surefoot._service import Service
from surefoot._session import Session
from surefoot.v1 import role_pb2


class BaseAgent:
    """An instance on the service, kept in step with an object's fields.

    Fields, sensors, bodies and hooks are used only inside the agent's calls, on the caller's thread
    or event loop. A call made while another is under way raises ServiceError("ABORTED").
    """

    def __init__(self, service: Service, session: Session) -> None:
        self._service = service
        self._session = session
        self._maintainer = Maintainer(session)

    @property
    def instance(self) -> str:
        return self._session.instance

    @property
    def role(self) -> role_pb2.Role:
        return self._session.role

    @property
    def objects(self) -> dict[str, list[str]]:
        """The role's objects and the instance's, each under its type and that type's ancestors."""
        return self._session.mirror.objects

    def wake(self) -> None:
        """Says that fields or sensors have changed. Safe from any thread.

        `maintain` thinks now, unless it is backing off. If an interruptible body is out, they are
        reported, which may stop it.
        """
        self._session.mirror.woken.set()
        self._maintainer.wake()
