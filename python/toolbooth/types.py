# Written by `npm run openapi` from openapi/openapi.json. Do not edit.
"""The API's bodies and answers. At run time they are plain dicts."""

from typing import Any, Literal, NotRequired, TypeAlias, TypedDict


Risk: TypeAlias = Literal["safe", "caution", "dangerous", "blocked"]


CostTier: TypeAlias = Literal["free", "cheap", "expensive"]


JsonSchema: TypeAlias = dict[str, Any]


class ClientConfig(TypedDict, total=False):
    input_schema: JsonSchema
    output_schema: JsonSchema
    preview: Literal["arguments", "command", "diff"]


class ClientTool(TypedDict):
    name: str
    description: str
    display_name: NotRequired[str]
    summary: NotRequired[str]
    cost_usd: NotRequired[float]
    cache_ttl: NotRequired[float]
    fixed: NotRequired[dict[str, Any]]
    max_concurrency: NotRequired[int]
    subjects: NotRequired[list[str]]
    runner: NotRequired[str]
    require_approval: bool
    risk: Risk
    category: str
    cost_tier: CostTier
    hidden: bool
    deferred: bool
    enabled: bool
    idempotent: bool
    max_attempts: int
    timeout: float
    result_timeout: float
    version: int
    updated_at: str
    warnings: NotRequired[list[str]]
    type: Literal["client"]
    client: ClientConfig


class Auth(TypedDict):
    type: Literal["bearer", "api_key", "basic", "credential", "integration"]
    secret: NotRequired[str]
    header: NotRequired[str]
    query: NotRequired[str]
    cookie: NotRequired[str]
    username: NotRequired[str]
    provider: NotRequired[str]
    integration_id: NotRequired[str]


CallParameter = TypedDict("CallParameter", {
    "in": Literal["path", "query", "header", "cookie", "body"],
    "name": NotRequired[str],
    "style": NotRequired[Literal["simple", "label", "matrix", "form", "spaceDelimited", "pipeDelimited", "tabDelimited", "deepObject"]],
    "explode": NotRequired[bool],
    "allow_reserved": NotRequired[bool],
    "content_type": NotRequired[str],
})


class CallConfig(TypedDict):
    url: str
    headers: NotRequired[dict[str, str]]
    auth: NotRequired[Auth]
    response_headers: NotRequired[list[str]]
    success_statuses: NotRequired[list[int]]
    input_schema: NotRequired[JsonSchema]
    output_schema: NotRequired[JsonSchema]
    method: NotRequired[Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]]
    body: NotRequired[Literal["json", "form", "multipart", "raw", "none"]]
    body_argument: NotRequired[str]
    content_type: NotRequired[str]
    parameters: NotRequired[dict[str, CallParameter]]


class CallTool(TypedDict):
    name: str
    description: str
    display_name: NotRequired[str]
    summary: NotRequired[str]
    cost_usd: NotRequired[float]
    cache_ttl: NotRequired[float]
    fixed: NotRequired[dict[str, Any]]
    max_concurrency: NotRequired[int]
    subjects: NotRequired[list[str]]
    runner: NotRequired[str]
    require_approval: bool
    risk: Risk
    category: str
    cost_tier: CostTier
    hidden: bool
    deferred: bool
    enabled: bool
    idempotent: bool
    max_attempts: int
    timeout: float
    result_timeout: float
    version: int
    updated_at: str
    warnings: NotRequired[list[str]]
    type: Literal["call"]
    call: CallConfig


class WebhookConfig(TypedDict):
    url: str
    headers: NotRequired[dict[str, str]]
    auth: NotRequired[Auth]
    response_headers: NotRequired[list[str]]
    success_statuses: NotRequired[list[int]]
    input_schema: NotRequired[JsonSchema]
    output_schema: NotRequired[JsonSchema]
    secret: NotRequired[str]
    send_secret: NotRequired[bool]
    mode: NotRequired[Literal["sync", "async"]]


class WebhookTool(TypedDict):
    name: str
    description: str
    display_name: NotRequired[str]
    summary: NotRequired[str]
    cost_usd: NotRequired[float]
    cache_ttl: NotRequired[float]
    fixed: NotRequired[dict[str, Any]]
    max_concurrency: NotRequired[int]
    subjects: NotRequired[list[str]]
    runner: NotRequired[str]
    require_approval: bool
    risk: Risk
    category: str
    cost_tier: CostTier
    hidden: bool
    deferred: bool
    enabled: bool
    idempotent: bool
    max_attempts: int
    timeout: float
    result_timeout: float
    version: int
    updated_at: str
    warnings: NotRequired[list[str]]
    type: Literal["webhook"]
    webhook: WebhookConfig


class AppConfig(TypedDict):
    ref: str
    function: NotRequired[str]
    setup: NotRequired[dict[str, Any]]
    input: NotRequired[dict[str, Any]]
    session_enabled: NotRequired[bool]


class AppTool(TypedDict):
    name: str
    description: str
    display_name: NotRequired[str]
    summary: NotRequired[str]
    cost_usd: NotRequired[float]
    cache_ttl: NotRequired[float]
    fixed: NotRequired[dict[str, Any]]
    max_concurrency: NotRequired[int]
    subjects: NotRequired[list[str]]
    runner: NotRequired[str]
    require_approval: bool
    risk: Risk
    category: str
    cost_tier: CostTier
    hidden: bool
    deferred: bool
    enabled: bool
    idempotent: bool
    max_attempts: int
    timeout: float
    result_timeout: float
    version: int
    updated_at: str
    warnings: NotRequired[list[str]]
    type: Literal["app"]
    app: AppConfig


class AgentConfig(TypedDict):
    ref: str


class AgentTool(TypedDict):
    name: str
    description: str
    display_name: NotRequired[str]
    summary: NotRequired[str]
    cost_usd: NotRequired[float]
    cache_ttl: NotRequired[float]
    fixed: NotRequired[dict[str, Any]]
    max_concurrency: NotRequired[int]
    subjects: NotRequired[list[str]]
    runner: NotRequired[str]
    require_approval: bool
    risk: Risk
    category: str
    cost_tier: CostTier
    hidden: bool
    deferred: bool
    enabled: bool
    idempotent: bool
    max_attempts: int
    timeout: float
    result_timeout: float
    version: int
    updated_at: str
    warnings: NotRequired[list[str]]
    type: Literal["agent"]
    agent: AgentConfig


class InternalConfig(TypedDict):
    category: str
    operation: str


class InternalTool(TypedDict):
    name: str
    description: str
    display_name: NotRequired[str]
    summary: NotRequired[str]
    cost_usd: NotRequired[float]
    cache_ttl: NotRequired[float]
    fixed: NotRequired[dict[str, Any]]
    max_concurrency: NotRequired[int]
    subjects: NotRequired[list[str]]
    runner: NotRequired[str]
    require_approval: bool
    risk: Risk
    category: str
    cost_tier: CostTier
    hidden: bool
    deferred: bool
    enabled: bool
    idempotent: bool
    max_attempts: int
    timeout: float
    result_timeout: float
    version: int
    updated_at: str
    warnings: NotRequired[list[str]]
    type: Literal["internal"]
    internal: InternalConfig


class McpConfig(TypedDict):
    server: NotRequired[str]
    integration_id: NotRequired[str]
    tool_name: str
    input_schema: NotRequired[JsonSchema]
    output_schema: NotRequired[JsonSchema]


class McpTool(TypedDict):
    name: str
    description: str
    display_name: NotRequired[str]
    summary: NotRequired[str]
    cost_usd: NotRequired[float]
    cache_ttl: NotRequired[float]
    fixed: NotRequired[dict[str, Any]]
    max_concurrency: NotRequired[int]
    subjects: NotRequired[list[str]]
    runner: NotRequired[str]
    require_approval: bool
    risk: Risk
    category: str
    cost_tier: CostTier
    hidden: bool
    deferred: bool
    enabled: bool
    idempotent: bool
    max_attempts: int
    timeout: float
    result_timeout: float
    version: int
    updated_at: str
    warnings: NotRequired[list[str]]
    type: Literal["mcp"]
    mcp: McpConfig


Tool: TypeAlias = ClientTool | CallTool | WebhookTool | AppTool | AgentTool | InternalTool | McpTool


Change = TypedDict("Change", {
    "pointer": str,
    "from": Any,
    "to": Any,
})


class RollbackHeldCallsItem(TypedDict):
    id: str
    tool: str
    status: str


Rollback = TypedDict("Rollback", {
    "from": int,
    "to": int,
    "version": int,
    "changes": list[Change],
    "warnings": list[str],
    "held_calls": list[RollbackHeldCallsItem],
    "held_total": int,
})


class RollbackInput(TypedDict, total=False):
    to: int


Selector: TypeAlias = bool | str | list[str] | None


class Toolset(TypedDict):
    name: str
    description: str
    tools: Selector
    runner: NotRequired[str]
    version: int
    updated_at: str


class ToolsetInput(TypedDict):
    description: NotRequired[str]
    tools: Selector
    runner: NotRequired[str]


class Builtin(TypedDict):
    name: str
    category: str
    description: str
    risk: Risk
    needs_session: bool
    input_schema: JsonSchema


class ImportReportSkippedItem(TypedDict):
    name: str
    reason: str


ImportReportChangesItem = TypedDict("ImportReportChangesItem", {
    "name": str,
    "pointer": str,
    "from": Any,
    "to": Any,
})


class ImportedTool(TypedDict):
    name: str
    type: str
    category: str
    risk: Risk


class ImportReport(TypedDict):
    created: list[str]
    updated: list[str]
    unchanged: list[str]
    skipped: list[ImportReportSkippedItem]
    deleted: NotRequired[list[str]]
    warnings: list[str]
    changes: list[ImportReportChangesItem]
    tools: NotRequired[list[ImportedTool]]


class ImportOverrideSet(TypedDict, total=False):
    description: str
    display_name: str
    summary: str
    cost_usd: float
    cache_ttl: float
    fixed: dict[str, Any]
    max_concurrency: int
    subjects: list[str]
    require_approval: bool
    risk: Risk
    category: str
    cost_tier: CostTier
    hidden: bool
    deferred: bool
    enabled: bool
    idempotent: bool
    max_attempts: int
    timeout: float
    result_timeout: float
    call: dict[str, Any]
    mcp: dict[str, Any]


class ImportOverride(TypedDict):
    tools: Selector
    set: ImportOverrideSet


BuiltinsImport = TypedDict("BuiltinsImport", {
    "select": Selector,
    "overrides": NotRequired[list[ImportOverride]],
    "except": NotRequired[list[str]],
    "skip_deleted": NotRequired[bool],
})


class OpenApiImportAuth(TypedDict, total=False):
    type: Literal["bearer", "api_key", "basic", "credential", "integration"]
    secret: str
    header: str
    query: str
    cookie: str
    username: str
    provider: str
    integration_id: str


OpenApiImport = TypedDict("OpenApiImport", {
    "document": Any,
    "url": str,
    "base_url": str,
    "server_variables": dict[str, str],
    "prefix": str,
    "auth": OpenApiImportAuth,
    "headers": dict[str, str],
    "include": list[str],
    "overrides": list[ImportOverride],
    "except": list[str],
    "skip_deleted": bool,
}, total=False)


class AppFunction(TypedDict, total=False):
    description: str
    input_schema: JsonSchema
    output_schema: JsonSchema


class App(TypedDict):
    namespace: str
    name: str
    version: int
    ref: str
    created_by: str
    created_at: str
    runtime: Literal["javascript", "inference.sh"]
    description: NotRequired[str]
    functions: NotRequired[dict[str, AppFunction]]
    setup_schema: NotRequired[JsonSchema]
    source: NotRequired[str]
    allowed_hosts: NotRequired[list[str]]
    remote_ref: NotRequired[str]
    secret: NotRequired[str]
    base_url: NotRequired[str]


class AppInput(TypedDict):
    runtime: Literal["javascript", "inference.sh"]
    description: NotRequired[str]
    functions: NotRequired[dict[str, AppFunction]]
    setup_schema: NotRequired[JsonSchema]
    source: NotRequired[str]
    allowed_hosts: NotRequired[list[str]]
    remote_ref: NotRequired[str]
    secret: NotRequired[str]
    base_url: NotRequired[str]


class PublishedVersion(TypedDict):
    namespace: str
    name: str
    version: int
    ref: str
    created_by: str
    created_at: str


class Model(TypedDict):
    provider: Literal["openai-compatible", "anthropic", "openai-responses"]
    name: str
    base_url: NotRequired[str]
    secret: NotRequired[str]
    max_tokens: NotRequired[int]
    temperature: NotRequired[float]
    context_tokens: NotRequired[int]
    parameters: NotRequired[dict[str, Any]]
    headers: NotRequired[dict[str, str]]
    query: NotRequired[dict[str, str]]


Effect: TypeAlias = Literal["allow", "ask", "deny"]


class Escalation(TypedDict):
    after: float
    groups: list[str]


Approver: TypeAlias = Literal["reviewer", "user"]


class RuleApproval(TypedDict, total=False):
    quorum: int
    groups: list[str]
    expires_in: float
    remind_after: float
    escalate: list[Escalation]
    by: Approver
    allow_self: bool


class Rule(TypedDict):
    name: str
    tools: NotRequired[Selector]
    when: NotRequired[str]
    effect: Effect
    reason: NotRequired[str]
    approval: NotRequired[RuleApproval]
    watch: NotRequired[bool]


class Agent(TypedDict):
    namespace: str
    name: str
    version: int
    ref: str
    created_by: str
    created_at: str
    description: NotRequired[str]
    instructions: str
    model: Model
    tools: NotRequired[Selector]
    rules: NotRequired[list[Rule]]
    max_steps: NotRequired[int]
    input_schema: NotRequired[JsonSchema]
    output_schema: NotRequired[JsonSchema]


class AgentInput(TypedDict):
    description: NotRequired[str]
    instructions: str
    model: Model
    tools: NotRequired[Selector]
    rules: NotRequired[list[Rule]]
    max_steps: NotRequired[int]
    input_schema: NotRequired[JsonSchema]
    output_schema: NotRequired[JsonSchema]


class McpAuth(TypedDict):
    type: Literal["bearer", "api_key", "basic", "credential", "integration", "oauth"]
    secret: NotRequired[str]
    header: NotRequired[str]
    query: NotRequired[str]
    cookie: NotRequired[str]
    username: NotRequired[str]
    provider: NotRequired[str]
    integration_id: NotRequired[str]
    client_id: NotRequired[str]
    registration: NotRequired[Literal["document", "dynamic"]]
    scopes: NotRequired[list[str]]
    confirm_url: NotRequired[str]


class McpServer(TypedDict):
    name: str
    url: str
    transport: NotRequired[Literal["http", "sse"]]
    auth: NotRequired[McpAuth]
    headers: NotRequired[dict[str, str]]
    redirect_uri: NotRequired[str]
    version: int
    updated_at: str


class McpServerInput(TypedDict):
    url: str
    transport: NotRequired[Literal["http", "sse"]]
    auth: NotRequired[McpAuth]
    headers: NotRequired[dict[str, str]]


McpImport = TypedDict("McpImport", {
    "server": str,
    "prefix": NotRequired[str],
    "user_id": NotRequired[str],
    "default_risk": NotRequired[Risk],
    "overrides": NotRequired[list[ImportOverride]],
    "except": NotRequired[list[str]],
    "skip_deleted": NotRequired[bool],
})


class Provider(TypedDict):
    name: str
    grant: Literal["authorization_code", "client_credentials"]
    preset: NotRequired[Literal["google", "github", "slack", "atlassian"]]
    issuer: NotRequired[str]
    authorization_url: NotRequired[str]
    token_url: NotRequired[str]
    revocation_url: NotRequired[str]
    client_id: str
    registration: NotRequired[Literal["document", "dynamic"]]
    scopes: NotRequired[list[str]]
    confirm_url: NotRequired[str]
    client_secret: NotRequired[str]
    client_auth: NotRequired[Literal["basic", "post"]]
    token_format: NotRequired[Literal["form", "json"]]
    token_header: NotRequired[str]
    scope_parameter: NotRequired[Literal["scope", "user_scope"]]
    scope_separator: NotRequired[Literal[" ", ","]]
    authorization_params: NotRequired[dict[str, str]]
    token_params: NotRequired[dict[str, str]]
    hosts: NotRequired[list[str]]
    registered: NotRequired[bool]
    redirect_uri: str
    version: int
    updated_at: str


class ProviderInput(TypedDict, total=False):
    preset: Literal["google", "github", "slack", "atlassian"]
    issuer: str
    authorization_url: str
    token_url: str
    revocation_url: str
    client_id: str
    registration: Literal["document", "dynamic"]
    scopes: list[str]
    confirm_url: str
    client_secret: str
    client_auth: Literal["basic", "post"]
    token_format: Literal["form", "json"]
    token_header: str
    scope_parameter: Literal["scope", "user_scope"]
    scope_separator: Literal[" ", ","]
    authorization_params: dict[str, str]
    token_params: dict[str, str]
    hosts: list[str]
    grant: Literal["authorization_code", "client_credentials"]


class NewConnection(TypedDict):
    id: str
    provider: str
    user_id: str | None
    status: Literal["pending", "active", "expired"]
    scopes: list[str]
    expires_at: str | None
    created_at: str
    updated_at: str
    authorize_url: str | None


class ConnectionInput(TypedDict):
    provider: str
    user_id: NotRequired[str]


class Connection(TypedDict):
    id: str
    provider: str
    user_id: str | None
    status: Literal["pending", "active", "expired"]
    scopes: list[str]
    expires_at: str | None
    created_at: str
    updated_at: str


class ConnectionConfirmation(TypedDict):
    confirmation: str
    user_id: NotRequired[str]


CallStatus: TypeAlias = Literal[
    "pending_approval", "queued", "running", "awaiting_result", "completed", "failed", "denied", "rejected",
    "expired", "cancelled", "outcome_unknown",
]


class Repair(TypedDict):
    pointer: str
    kind: Literal["empty_arguments", "decoded_json", "parsed_number", "parsed_boolean", "dropped_null", "quoted_number", "tool_name"]
    detail: str


class Decision(TypedDict):
    effect: Effect
    source: str
    rule: str | None
    reason: str


class Watched(TypedDict):
    rule: str
    effect: Effect


class Paused(TypedDict):
    name: str
    reason: str


Answerer: TypeAlias = Literal["caller", "runner", "callback", "person"]


class HttpResponse(TypedDict):
    status: int
    headers: dict[str, str]


CallErrorType: TypeAlias = Literal[
    "validation", "not_found", "permission", "authorization", "connection", "timeout", "dependency",
    "internal",
]


class CallError(TypedDict):
    type: CallErrorType
    message: str
    recoverable: bool
    hint: str | None
    context: dict[str, Any] | None


class Redactions(TypedDict, total=False):
    card: int
    iban: int
    email: int
    secret: int


class Usage(TypedDict):
    input_tokens: int
    output_tokens: int


class Call(TypedDict):
    id: str
    tool: str
    tool_version: int | None
    status: CallStatus
    arguments: dict[str, Any]
    proposed_arguments: Any
    edited: bool
    repairs: list[Repair]
    context: dict[str, Any]
    reason: str | None
    subject: str
    user_id: str | None
    session_id: str | None
    parent_id: str | None
    batch_id: str | None
    provider_call_id: str | None
    metadata: dict[str, Any]
    decision: Decision | None
    policy_version: int | None
    watched: list[Watched]
    facts: NotRequired[dict[str, Any]]
    fact_errors: NotRequired[dict[str, str]]
    fact_of: NotRequired[str]
    salt: NotRequired[str | None]
    paused: NotRequired[Paused]
    answerer: Answerer | None
    result: Any
    response: HttpResponse | None
    error: CallError | None
    warnings: list[str]
    redactions: Redactions
    max_chars: NotRequired[int]
    progress: Any
    usage: Usage | None
    attempts: int
    cached: bool
    cost_usd: float | None
    created_at: str
    started_at: str | None
    finished_at: str | None
    erased_at: str | None


class CallInput(TypedDict):
    tool: str
    arguments: NotRequired[Any]
    reason: NotRequired[str]
    session_id: NotRequired[str]
    context: NotRequired[dict[str, Any]]
    user_id: NotRequired[str]
    metadata: NotRequired[dict[str, Any]]


class ResultInputError(TypedDict):
    message: str
    type: NotRequired[CallErrorType]
    recoverable: NotRequired[bool]
    hint: NotRequired[str]
    context: NotRequired[dict[str, Any]]


class ResultInput(TypedDict, total=False):
    result: Any
    error: ResultInputError
    claim_token: str


class AnswerError(TypedDict):
    message: str
    type: NotRequired[CallErrorType]
    recoverable: NotRequired[bool]
    hint: NotRequired[str]
    context: NotRequired[dict[str, Any]]


class Answer(TypedDict, total=False):
    result: Any
    error: AnswerError


class CallbackReceipt(TypedDict):
    id: str
    status: CallStatus


class Pause(TypedDict):
    name: str
    tools: Selector
    subjects: list[str] | None
    reason: str
    version: int
    created_by: str
    created_at: str
    updated_at: str


class PauseInput(TypedDict):
    tools: Selector
    subjects: NotRequired[list[str]]
    reason: str


class Catalog(TypedDict):
    tools: list[dict[str, Any]]
    warnings: list[str]


Format: TypeAlias = Literal["openai-chat", "openai-responses", "anthropic", "gemini", "mcp"]


class SearchHit(TypedDict):
    name: str
    description: str
    score: float


class SearchHits(TypedDict):
    data: list[SearchHit]


class Batch(TypedDict):
    id: str
    status: Literal["open", "final"]
    format: Format
    subject: str
    user_id: str | None
    session_id: str | None
    metadata: dict[str, Any]
    created_at: str
    calls: list[Call]
    results: list[dict[str, Any]] | None


class BatchInput(TypedDict):
    format: Format
    calls: list[Any]
    tools: NotRequired[Selector]
    session_id: NotRequired[str]
    context: NotRequired[dict[str, Any]]
    user_id: NotRequired[str]
    metadata: NotRequired[dict[str, Any]]


class BatchSummary(TypedDict):
    id: str
    status: Literal["open", "final"]
    format: Format
    subject: str
    user_id: str | None
    session_id: str | None
    metadata: dict[str, Any]
    created_at: str


class ClaimedCall(TypedDict):
    id: str
    tool: str
    tool_version: int | None
    status: CallStatus
    arguments: dict[str, Any]
    proposed_arguments: Any
    edited: bool
    repairs: list[Repair]
    context: dict[str, Any]
    reason: str | None
    subject: str
    user_id: str | None
    session_id: str | None
    parent_id: str | None
    batch_id: str | None
    provider_call_id: str | None
    metadata: dict[str, Any]
    decision: Decision | None
    policy_version: int | None
    watched: list[Watched]
    facts: NotRequired[dict[str, Any]]
    fact_errors: NotRequired[dict[str, str]]
    fact_of: NotRequired[str]
    salt: NotRequired[str | None]
    paused: NotRequired[Paused]
    answerer: Answerer | None
    result: Any
    response: HttpResponse | None
    error: CallError | None
    warnings: list[str]
    redactions: Redactions
    max_chars: NotRequired[int]
    progress: Any
    usage: Usage | None
    attempts: int
    cached: bool
    cost_usd: float | None
    created_at: str
    started_at: str | None
    finished_at: str | None
    erased_at: str | None
    claim_token: str
    lease_seconds: float


class Claims(TypedDict):
    data: list[ClaimedCall]


class ClaimInput(TypedDict):
    tools: Selector
    max: NotRequired[int]
    call_id: NotRequired[str]


class Heartbeat(TypedDict):
    status: CallStatus
    cancelled: bool
    lease_seconds: float


class HeartbeatInput(TypedDict):
    claim_token: str
    progress: NotRequired[Any]


class StateValue(TypedDict):
    value: Any


class Runner(TypedDict):
    subject: str
    online: bool
    last_seen_at: str | None
    tools: list[str]


class Sample(TypedDict):
    text: str
    usage: Usage


class SampleInputMessagesItem(TypedDict):
    role: Literal["user", "assistant"]
    content: str


class SampleInput(TypedDict):
    agent: str
    messages: list[SampleInputMessagesItem]
    system: NotRequired[str]
    claim_token: str


class HostAction(TypedDict):
    session_id: str
    tool: Literal["host_shell", "host_edit", "host_read", "host_fetch", "host_tool"]
    arguments: dict[str, Any]
    action_id: NotRequired[str]
    reason: NotRequired[str]
    context: NotRequired[dict[str, Any]]
    metadata: NotRequired[dict[str, Any]]


class HostReceipt(TypedDict):
    call: Call
    replacement: str | None
    note: str | None


class HostReportError(TypedDict):
    message: str
    type: NotRequired[CallErrorType]
    recoverable: NotRequired[bool]
    hint: NotRequired[str]
    context: NotRequired[dict[str, Any]]


class HostReport(TypedDict):
    session_id: str
    tool: Literal["host_shell", "host_edit", "host_read", "host_fetch", "host_tool"]
    arguments: dict[str, Any]
    action_id: NotRequired[str]
    result: NotRequired[Any]
    error: NotRequired[HostReportError]


ApprovalStatus: TypeAlias = Literal["pending", "approved", "rejected", "expired", "cancelled"]


class SummaryPart(TypedDict):
    source: Literal["template", "args", "context", "facts"]
    text: str
    missing: bool


class Preview(TypedDict):
    kind: Literal["http", "command", "diff", "arguments"]
    text: str


class NewerVersion(TypedDict):
    version: int
    changes: list[Change]


class ApprovalRequired(TypedDict):
    quorum: int
    groups: list[str]


class Ask(TypedDict):
    effect: Effect
    source: str
    rule: str | None
    reason: str
    quorum: int
    groups: list[str]
    by: Approver
    escalated_to: list[str]
    approvals: int
    met: bool


VoteDecision: TypeAlias = Literal["approve", "reject"]


class Vote(TypedDict):
    subject: str
    decision: VoteDecision
    comment: str | None
    at: str


class RevisionVote(TypedDict):
    subject: str
    decision: VoteDecision
    comment: str | None
    at: str
    voided: bool


class Revision(TypedDict):
    arguments: Any
    by: str
    at: str
    votes: list[RevisionVote]


class Remembered(TypedDict):
    grant_id: str | None
    detail: str | None


class Approval(TypedDict):
    id: str
    status: ApprovalStatus
    summary: str | None
    summary_parts: list[SummaryPart]
    duplicate_of: str | None
    call: Call
    arguments_hash: str
    preview: Preview
    newer_version: NotRequired[NewerVersion]
    facts: NotRequired[dict[str, Any]]
    fact_errors: NotRequired[dict[str, str]]
    earlier_facts: NotRequired[dict[str, Any]]
    marks: NotRequired[dict[str, list[Any] | None]]
    risk: Risk
    required: ApprovalRequired
    asks: list[Ask]
    votes: list[Vote]
    revisions: list[Revision]
    can_decide: bool
    can_remember: bool
    remembered: NotRequired[Remembered]
    expires_at: str
    decided_at: str | None


GrantScope: TypeAlias = Literal["session", "user", "subject"]


GrantMatch: TypeAlias = Literal["exact", "tool"]


class Remember(TypedDict):
    scope: GrantScope
    match: GrantMatch
    expires_in: float


class ApproveInput(TypedDict, total=False):
    comment: str
    arguments: Any
    arguments_hash: str
    remember: Remember


class RejectInput(TypedDict, total=False):
    reason: str


class DecideOutcomeError(TypedDict):
    status: int
    code: str
    detail: str


class DecideOutcome(TypedDict):
    id: str
    ok: bool
    status: ApprovalStatus | None
    error: DecideOutcomeError | None


class DecideOutcomes(TypedDict):
    data: list[DecideOutcome]


class DecideInput(TypedDict):
    ids: list[str]
    decision: VoteDecision
    reason: NotRequired[str]
    arguments_hashes: NotRequired[dict[str, str]]


class Grant(TypedDict):
    id: str
    scope: GrantScope
    holder: str
    user_id: str | None
    session_id: str | None
    match: GrantMatch
    tool: str
    tool_version: int
    call_id: str
    created_by: str
    created_at: str
    expires_at: str


class Session(TypedDict):
    id: str
    subject: str
    external_id: str | None
    user_id: str | None
    context: dict[str, Any]
    tools: Selector
    rules: list[Rule]
    mode: str | None
    metadata: dict[str, Any]
    expires_at: str | None
    created_at: str


class SessionInput(TypedDict, total=False):
    context: dict[str, Any]
    external_id: str
    user_id: str
    tools: Selector
    rules: list[Rule]
    mode: str
    expires_in: float
    metadata: dict[str, Any]


class SessionState(TypedDict):
    activated_tools: list[str]
    memory: dict[str, Any]
    plan: Any
    todos: list[Any]
    skills: dict[str, Any]
    apps: dict[str, Any]
    marks: dict[str, list[Any] | int | None]
    next_cursor: str | None


Preset: TypeAlias = Literal["paranoid", "balanced", "trusting", "unrestricted"]


class CheckedPolicyApproval(TypedDict):
    quorum: int
    groups: list[str]
    expires_in: float
    allow_self: bool
    remind_after: NotRequired[float]
    escalate: NotRequired[list[Escalation]]


Fact = TypedDict("Fact", {
    "name": str,
    "tools": NotRequired[Selector],
    "when": NotRequired[str],
    "each": NotRequired[str],
    "from": str,
    "arguments": NotRequired[dict[str, str | float | bool]],
})


class Mark(TypedDict):
    name: str
    tools: Selector
    values: NotRequired[str]


class BudgetApproval(TypedDict, total=False):
    quorum: int
    groups: list[str]
    expires_in: float
    remind_after: float
    escalate: list[Escalation]


class Budget(TypedDict):
    name: NotRequired[str]
    per: Literal["tenant", "subject", "user", "session"]
    tools: NotRequired[Selector]
    usd: NotRequired[float]
    calls: NotRequired[int]
    sum: NotRequired[float | str]
    max: NotRequired[float | str]
    by: NotRequired[str]
    window: NotRequired[float]
    effect: NotRequired[Literal["deny", "ask"]]
    reason: NotRequired[str]
    approval: NotRequired[BudgetApproval]


Detector: TypeAlias = Literal["card", "iban", "email", "secret"]


class ResultShape(TypedDict, total=False):
    tools: Selector
    keep: list[str]
    drop: list[str]
    redact: list[Detector]
    max_chars: int


class CheckedPolicy(TypedDict):
    preset: Preset
    approval: CheckedPolicyApproval
    ask_above_usd: float
    facts: NotRequired[list[Fact]]
    marks: NotRequired[list[Mark]]
    rules: list[Rule]
    budgets: list[Budget]
    results: NotRequired[list[ResultShape]]
    version: int
    updated_at: str | None
    warnings: list[str]


class PolicyInputApproval(TypedDict, total=False):
    quorum: int
    groups: list[str]
    expires_in: float
    remind_after: float
    escalate: list[Escalation]
    allow_self: bool


class PolicyInput(TypedDict, total=False):
    preset: Preset
    approval: PolicyInputApproval
    ask_above_usd: float
    facts: list[Fact]
    marks: list[Mark]
    rules: list[Rule]
    budgets: list[Budget]
    results: list[ResultShape]


class PolicyApproval(TypedDict):
    quorum: int
    groups: list[str]
    expires_in: float
    allow_self: bool
    remind_after: NotRequired[float]
    escalate: NotRequired[list[Escalation]]


class Policy(TypedDict):
    preset: Preset
    approval: PolicyApproval
    ask_above_usd: float
    facts: NotRequired[list[Fact]]
    marks: NotRequired[list[Mark]]
    rules: list[Rule]
    budgets: list[Budget]
    results: NotRequired[list[ResultShape]]
    version: int
    updated_at: str | None


class LayerVerdict(TypedDict):
    effect: Effect | None
    source: str
    rule: str | None
    reason: str


class ExplanationAsksItem(TypedDict):
    effect: Effect
    source: str
    rule: str | None
    reason: str
    quorum: int
    groups: list[str]
    by: NotRequired[Approver]
    expires_in: float


class ExplanationBudgetsItem(TypedDict):
    description: str
    has_room: bool


class Explanation(TypedDict):
    decision: Decision
    arguments: dict[str, Any]
    layers: list[LayerVerdict]
    asks: list[ExplanationAsksItem]
    budgets: list[ExplanationBudgetsItem]
    watched: list[Watched]
    missing_facts: list[str]


class ExplainInput(TypedDict):
    tool: str
    arguments: NotRequired[Any]
    reason: NotRequired[str]
    session_id: NotRequired[str]
    context: NotRequired[dict[str, Any]]
    user_id: NotRequired[str]
    metadata: NotRequired[dict[str, Any]]
    key_id: NotRequired[str]
    policy: NotRequired[PolicyInput]
    facts: NotRequired[dict[str, Any]]
    marks: NotRequired[dict[str, list[Any]]]


class Requirement(TypedDict):
    quorum: int
    groups: list[str]
    by: NotRequired[Approver]


BacktestTotalsItemApproval = TypedDict("BacktestTotalsItemApproval", {
    "from": list[Requirement],
    "to": list[Requirement],
})


BacktestTotalsItem = TypedDict("BacktestTotalsItem", {
    "from": Effect,
    "to": Effect,
    "source": str,
    "rule": str | None,
    "approval": NotRequired[BacktestTotalsItemApproval],
    "count": int,
})


BacktestChangesItemApproval = TypedDict("BacktestChangesItemApproval", {
    "from": list[Requirement],
    "to": list[Requirement],
})


BacktestChangesItem = TypedDict("BacktestChangesItem", {
    "call_id": str,
    "tool": str,
    "from": Effect,
    "to": Effect,
    "source": str,
    "rule": str | None,
    "approval": NotRequired[BacktestChangesItemApproval],
    "reason": str,
})


class Backtest(TypedDict):
    evaluated: int
    changed: int
    unknown: int
    skipped: int
    totals: list[BacktestTotalsItem]
    changes: list[BacktestChangesItem]


class BacktestInput(TypedDict):
    policy: PolicyInput
    since: NotRequired[str]
    before: NotRequired[str]
    limit: NotRequired[int]


class Event(TypedDict):
    id: str
    type: str
    timestamp: str
    actor: str
    data: dict[str, Any]


class Percentiles(TypedDict):
    p50: float
    p95: float
    p99: float


class Figures(TypedDict):
    calls: int
    by_status: dict[str, int]
    failures: int
    latency_ms: Percentiles | None
    cost_usd: float
    cache_hits: int
    held: int
    time_to_decision_ms: Percentiles | None


class ToolFigures(TypedDict):
    tool: str
    calls: int
    by_status: dict[str, int]
    failures: int
    latency_ms: Percentiles | None
    cost_usd: float
    cache_hits: int
    held: int
    time_to_decision_ms: Percentiles | None


class WatchedFigures(TypedDict):
    rule: str
    effect: Effect
    calls: int


class BucketFigures(TypedDict):
    start: str
    calls: int
    by_status: dict[str, int]
    failures: int
    latency_ms: Percentiles | None
    cost_usd: float
    cache_hits: int
    held: int
    time_to_decision_ms: Percentiles | None


class Stats(TypedDict):
    since: str
    until: str
    truncated: bool
    bucket_seconds: int
    totals: Figures
    tools: list[ToolFigures]
    watched: list[WatchedFigures]
    buckets: list[BucketFigures]


NotificationKind: TypeAlias = Literal["webhook", "slack", "slack_app", "email"]


class Notification(TypedDict):
    name: str
    kind: NotificationKind
    events: list[str]
    groups: NotRequired[list[str]]
    tools: NotRequired[Selector]
    url: NotRequired[str]
    secret: NotRequired[str]
    channel: NotRequired[str]
    bot_token: NotRequired[str]
    app_token: NotRequired[str]
    signing_secret: NotRequired[str]
    to: NotRequired[list[str]]
    enabled: bool
    disabled_reason: NotRequired[str]
    warnings: NotRequired[list[str]]
    version: int
    updated_at: str


class NotificationInput(TypedDict):
    kind: NotificationKind
    events: NotRequired[list[str]]
    groups: NotRequired[list[str]]
    tools: NotRequired[Selector]
    url: NotRequired[str]
    secret: NotRequired[str]
    channel: NotRequired[str]
    bot_token: NotRequired[str]
    app_token: NotRequired[str]
    signing_secret: NotRequired[str]
    to: NotRequired[str | list[str]]
    enabled: NotRequired[bool]


DeliveryStatus: TypeAlias = Literal["pending", "delivered", "failed"]


class Delivery(TypedDict):
    id: str
    notification: str
    event_id: str
    event_type: str
    status: DeliveryStatus
    attempts: int
    response_status: int | None
    error: str | None
    next_attempt_at: str | None
    created_at: str
    finished_at: str | None


class SlackLinkCode(TypedDict):
    code: str
    command: str
    expires_at: str


class SlackLink(TypedDict):
    id: str
    subject: str
    key_id: str | None
    slack_team_id: str
    slack_user_id: str
    slack_user_name: str
    created_at: str
    expires_at: str | None


class AuditRecord(TypedDict):
    id: str
    type: str
    timestamp: str
    actor: str
    data: dict[str, Any]
    tenant_id: str
    hash: str
    start: NotRequired[str]
    seal: NotRequired[str]
    checkpoint: NotRequired[str]


class VerificationDeleted(TypedDict):
    events: int
    until: str


class Verification(TypedDict):
    ok: bool
    events: int
    deleted: NotRequired[VerificationDeleted]
    unsealed: int
    first_bad: int | None
    reason: str | None


class Checkpoint(TypedDict):
    tenant_id: str
    events: int
    hash: str
    signed_at: str
    jws: str


class JwksKeysItem(TypedDict):
    kid: str
    kty: str
    crv: str
    alg: str
    use: str
    x: str


class Jwks(TypedDict):
    keys: list[JwksKeysItem]


class WebSearchSettings(TypedDict):
    provider: Literal["searxng", "jina", "duckduckgo"]
    url: NotRequired[str]
    secret: NotRequired[str]


class Settings(TypedDict):
    retention_days: float | None
    delete_after_days: float | None
    web_search: WebSearchSettings | None
    version: int
    updated_at: str | None


class SettingsInput(TypedDict, total=False):
    retention_days: float
    delete_after_days: float
    web_search: WebSearchSettings


class Erasure(TypedDict):
    id: str
    user_id: str
    calls: int
    batches: int
    sessions: int
    skipped_calls: int


class ErasureInput(TypedDict):
    user_id: str


class Skill(TypedDict):
    name: str
    description: str
    instructions: str
    version: int
    updated_at: str


class SkillInput(TypedDict):
    description: str
    instructions: str


Role: TypeAlias = Literal["admin", "agent", "reviewer", "runner", "auditor"]


class NewKey(TypedDict):
    id: str
    prefix: str
    role: Role
    subject: str
    groups: list[str]
    confirms_users: bool
    tools: Selector
    rules: list[Rule]
    user_ids: list[str] | None
    expires_at: str | None
    created_at: str
    key: str


class KeyInput(TypedDict):
    role: Role
    subject: str
    groups: NotRequired[list[str]]
    confirms_users: NotRequired[bool]
    tools: NotRequired[Selector]
    rules: NotRequired[list[Rule]]
    user_ids: NotRequired[list[str]]
    expires_in: NotRequired[float]


class Key(TypedDict):
    id: str
    prefix: str
    role: Role
    subject: str
    groups: list[str]
    confirms_users: bool
    tools: Selector
    rules: list[Rule]
    user_ids: list[str] | None
    expires_at: str | None
    created_at: str


class KeyPatch(TypedDict, total=False):
    expires_in: float
    groups: list[str]
    confirms_users: bool


class Token(TypedDict):
    token: str
    expires_at: str
    warnings: list[str]


class TokenInput(TypedDict):
    expires_in: float
    session_id: NotRequired[str]
    user_id: NotRequired[str]
    context: NotRequired[dict[str, Any]]
    tools: NotRequired[Selector]
    approves: NotRequired[bool]


class MeTenant(TypedDict):
    id: str
    name: str


class Me(TypedDict):
    tenant: MeTenant
    tenant_id: str
    role: Role
    subject: str
    groups: list[str]
    key_id: str | None
    session_id: str | None
    user_id: str | None


class Secret(TypedDict):
    name: str
    user_id: str | None
    hosts: list[str] | None
    version: int
    created_at: str
    updated_at: str
    warnings: NotRequired[list[str]]


class SecretInput(TypedDict):
    value: str
    hosts: NotRequired[list[str]]


class Identity(TypedDict):
    issuer: str
    audience: str
    subject_claim: str
    groups_claim: str
    role_claim: str
    role_mapping: NotRequired[dict[str, Role]]
    default_role: NotRequired[Role]
    required_claims: NotRequired[dict[str, str]]
    prefixed: bool
    client_id: NotRequired[str]
    client_secret: NotRequired[str]
    scopes: NotRequired[list[str]]
    mcp_scopes: NotRequired[list[str]]
    redirect_uri: str
    version: int
    updated_at: str


class IdentityInput(TypedDict):
    issuer: str
    audience: str
    subject_claim: NotRequired[str]
    groups_claim: NotRequired[str]
    role_claim: NotRequired[str]
    role_mapping: NotRequired[dict[str, Role]]
    default_role: NotRequired[Role]
    required_claims: NotRequired[dict[str, str]]
    prefixed: NotRequired[bool]
    client_id: NotRequired[str]
    client_secret: NotRequired[str]
    scopes: NotRequired[list[str]]
    mcp_scopes: NotRequired[list[str]]


class TenantLimits(TypedDict, total=False):
    requests_per_second: float
    concurrency: int
    unfinished_calls: int
    stored_bytes: int
    egress_allow: list[str]


class TenantWithKey(TypedDict):
    id: str
    name: str
    suspended: bool
    limits: TenantLimits
    created_at: str
    admin_key: str


class TenantInput(TypedDict):
    name: str
    limits: NotRequired[TenantLimits]


class Tenant(TypedDict):
    id: str
    name: str
    suspended: bool
    limits: TenantLimits
    created_at: str


class TenantPatchLimits(TypedDict, total=False):
    requests_per_second: float | None
    concurrency: int | None
    unfinished_calls: int | None
    stored_bytes: int | None
    egress_allow: list[str] | None


class TenantPatch(TypedDict, total=False):
    suspended: bool
    limits: TenantPatchLimits


class ReplacedAdminKey(TypedDict):
    id: str
    prefix: str
    role: Role
    subject: str
    groups: list[str]
    confirms_users: bool
    tools: Selector
    rules: list[Rule]
    user_ids: list[str] | None
    expires_at: str | None
    created_at: str
    key: str
    admin_key: str


class Health(TypedDict):
    status: Literal["ok"]


class AgentToolInput(TypedDict):
    name: str
    description: str
    display_name: NotRequired[str]
    summary: NotRequired[str]
    cost_usd: NotRequired[float]
    cache_ttl: NotRequired[float]
    fixed: NotRequired[dict[str, Any]]
    max_concurrency: NotRequired[int]
    subjects: NotRequired[list[str]]
    runner: NotRequired[str]
    require_approval: NotRequired[bool]
    risk: NotRequired[Risk]
    category: NotRequired[str]
    cost_tier: NotRequired[CostTier]
    hidden: NotRequired[bool]
    deferred: NotRequired[bool]
    enabled: NotRequired[bool]
    idempotent: NotRequired[bool]
    max_attempts: NotRequired[int]
    timeout: NotRequired[float]
    result_timeout: NotRequired[float]
    type: Literal["agent"]
    agent: AgentConfig


class AppToolInput(TypedDict):
    name: str
    description: str
    display_name: NotRequired[str]
    summary: NotRequired[str]
    cost_usd: NotRequired[float]
    cache_ttl: NotRequired[float]
    fixed: NotRequired[dict[str, Any]]
    max_concurrency: NotRequired[int]
    subjects: NotRequired[list[str]]
    runner: NotRequired[str]
    require_approval: NotRequired[bool]
    risk: NotRequired[Risk]
    category: NotRequired[str]
    cost_tier: NotRequired[CostTier]
    hidden: NotRequired[bool]
    deferred: NotRequired[bool]
    enabled: NotRequired[bool]
    idempotent: NotRequired[bool]
    max_attempts: NotRequired[int]
    timeout: NotRequired[float]
    result_timeout: NotRequired[float]
    type: Literal["app"]
    app: AppConfig


class ApprovalPage(TypedDict):
    data: list[Approval]
    next_cursor: str | None
    total: NotRequired[int]


class BatchSummaryPage(TypedDict):
    data: list[BatchSummary]
    next_cursor: str | None


class BuiltinPage(TypedDict):
    data: list[Builtin]
    next_cursor: str | None


class CallPage(TypedDict):
    data: list[Call]
    next_cursor: str | None


class CallToolInput(TypedDict):
    name: str
    description: str
    display_name: NotRequired[str]
    summary: NotRequired[str]
    cost_usd: NotRequired[float]
    cache_ttl: NotRequired[float]
    fixed: NotRequired[dict[str, Any]]
    max_concurrency: NotRequired[int]
    subjects: NotRequired[list[str]]
    runner: NotRequired[str]
    require_approval: NotRequired[bool]
    risk: NotRequired[Risk]
    category: NotRequired[str]
    cost_tier: NotRequired[CostTier]
    hidden: NotRequired[bool]
    deferred: NotRequired[bool]
    enabled: NotRequired[bool]
    idempotent: NotRequired[bool]
    max_attempts: NotRequired[int]
    timeout: NotRequired[float]
    result_timeout: NotRequired[float]
    type: Literal["call"]
    call: CallConfig


class ClientToolInput(TypedDict):
    name: str
    description: str
    display_name: NotRequired[str]
    summary: NotRequired[str]
    cost_usd: NotRequired[float]
    cache_ttl: NotRequired[float]
    fixed: NotRequired[dict[str, Any]]
    max_concurrency: NotRequired[int]
    subjects: NotRequired[list[str]]
    runner: NotRequired[str]
    require_approval: NotRequired[bool]
    risk: NotRequired[Risk]
    category: NotRequired[str]
    cost_tier: NotRequired[CostTier]
    hidden: NotRequired[bool]
    deferred: NotRequired[bool]
    enabled: NotRequired[bool]
    idempotent: NotRequired[bool]
    max_attempts: NotRequired[int]
    timeout: NotRequired[float]
    result_timeout: NotRequired[float]
    type: Literal["client"]
    client: NotRequired[ClientConfig]


class ConnectionPage(TypedDict):
    data: list[Connection]
    next_cursor: str | None


class DeliveryPage(TypedDict):
    data: list[Delivery]
    next_cursor: str | None


class EventPage(TypedDict):
    data: list[Event]
    next_cursor: str | None


class GrantPage(TypedDict):
    data: list[Grant]
    next_cursor: str | None


class HookToolInput(TypedDict):
    name: str
    description: str
    display_name: NotRequired[str]
    summary: NotRequired[str]
    cost_usd: NotRequired[float]
    cache_ttl: NotRequired[float]
    fixed: NotRequired[dict[str, Any]]
    max_concurrency: NotRequired[int]
    subjects: NotRequired[list[str]]
    runner: NotRequired[str]
    require_approval: NotRequired[bool]
    risk: NotRequired[Risk]
    category: NotRequired[str]
    cost_tier: NotRequired[CostTier]
    hidden: NotRequired[bool]
    deferred: NotRequired[bool]
    enabled: NotRequired[bool]
    idempotent: NotRequired[bool]
    max_attempts: NotRequired[int]
    timeout: NotRequired[float]
    result_timeout: NotRequired[float]
    type: Literal["hook"]
    hook: WebhookConfig


class HttpToolInput(TypedDict):
    name: str
    description: str
    display_name: NotRequired[str]
    summary: NotRequired[str]
    cost_usd: NotRequired[float]
    cache_ttl: NotRequired[float]
    fixed: NotRequired[dict[str, Any]]
    max_concurrency: NotRequired[int]
    subjects: NotRequired[list[str]]
    runner: NotRequired[str]
    require_approval: NotRequired[bool]
    risk: NotRequired[Risk]
    category: NotRequired[str]
    cost_tier: NotRequired[CostTier]
    hidden: NotRequired[bool]
    deferred: NotRequired[bool]
    enabled: NotRequired[bool]
    idempotent: NotRequired[bool]
    max_attempts: NotRequired[int]
    timeout: NotRequired[float]
    result_timeout: NotRequired[float]
    type: Literal["http"]
    http: CallConfig


class InternalToolInput(TypedDict):
    name: str
    description: str
    display_name: NotRequired[str]
    summary: NotRequired[str]
    cost_usd: NotRequired[float]
    cache_ttl: NotRequired[float]
    fixed: NotRequired[dict[str, Any]]
    max_concurrency: NotRequired[int]
    subjects: NotRequired[list[str]]
    runner: NotRequired[str]
    require_approval: NotRequired[bool]
    risk: NotRequired[Risk]
    category: NotRequired[str]
    cost_tier: NotRequired[CostTier]
    hidden: NotRequired[bool]
    deferred: NotRequired[bool]
    enabled: NotRequired[bool]
    idempotent: NotRequired[bool]
    max_attempts: NotRequired[int]
    timeout: NotRequired[float]
    result_timeout: NotRequired[float]
    type: Literal["internal"]
    internal: InternalConfig


class KeyPage(TypedDict):
    data: list[Key]
    next_cursor: str | None


class McpServerPage(TypedDict):
    data: list[McpServer]
    next_cursor: str | None


class McpToolInput(TypedDict):
    name: str
    description: str
    display_name: NotRequired[str]
    summary: NotRequired[str]
    cost_usd: NotRequired[float]
    cache_ttl: NotRequired[float]
    fixed: NotRequired[dict[str, Any]]
    max_concurrency: NotRequired[int]
    subjects: NotRequired[list[str]]
    runner: NotRequired[str]
    require_approval: NotRequired[bool]
    risk: NotRequired[Risk]
    category: NotRequired[str]
    cost_tier: NotRequired[CostTier]
    hidden: NotRequired[bool]
    deferred: NotRequired[bool]
    enabled: NotRequired[bool]
    idempotent: NotRequired[bool]
    max_attempts: NotRequired[int]
    timeout: NotRequired[float]
    result_timeout: NotRequired[float]
    type: Literal["mcp"]
    mcp: McpConfig


class NotificationPage(TypedDict):
    data: list[Notification]
    next_cursor: str | None


class PausePage(TypedDict):
    data: list[Pause]
    next_cursor: str | None


class PolicyPage(TypedDict):
    data: list[Policy]
    next_cursor: str | None


class ProblemErrorsItem(TypedDict):
    pointer: str
    detail: str


class Problem(TypedDict):
    type: str
    title: str
    status: int
    code: Literal["unreadable_request", "unauthenticated", "forbidden", "self_approval", "tenant_suspended", "not_found", "unknown_tool", "name_taken", "conflict", "approval_closed", "stale_arguments", "call_closed", "claim_lost", "precondition_failed", "too_large", "unsupported_media_type", "invalid_request", "invalid_arguments", "invalid_schema", "invalid_selector", "invalid_rule", "edit_denied", "idempotency_mismatch", "upstream_failed", "rate_limited", "limit_reached", "internal", "unavailable"]
    detail: str
    errors: NotRequired[list[ProblemErrorsItem]]
    suggestions: NotRequired[list[str]]
    approval_status: NotRequired[str]
    call_id: NotRequired[str]


class ProviderPage(TypedDict):
    data: list[Provider]
    next_cursor: str | None


class PublishedVersionPage(TypedDict):
    data: list[PublishedVersion]
    next_cursor: str | None


class RunnerPage(TypedDict):
    data: list[Runner]
    next_cursor: str | None


class SecretPage(TypedDict):
    data: list[Secret]
    next_cursor: str | None


class SessionPage(TypedDict):
    data: list[Session]
    next_cursor: str | None


class SkillPage(TypedDict):
    data: list[Skill]
    next_cursor: str | None


class SlackLinkPage(TypedDict):
    data: list[SlackLink]
    next_cursor: str | None


class TenantPage(TypedDict):
    data: list[Tenant]
    next_cursor: str | None


class WebhookToolInput(TypedDict):
    name: str
    description: str
    display_name: NotRequired[str]
    summary: NotRequired[str]
    cost_usd: NotRequired[float]
    cache_ttl: NotRequired[float]
    fixed: NotRequired[dict[str, Any]]
    max_concurrency: NotRequired[int]
    subjects: NotRequired[list[str]]
    runner: NotRequired[str]
    require_approval: NotRequired[bool]
    risk: NotRequired[Risk]
    category: NotRequired[str]
    cost_tier: NotRequired[CostTier]
    hidden: NotRequired[bool]
    deferred: NotRequired[bool]
    enabled: NotRequired[bool]
    idempotent: NotRequired[bool]
    max_attempts: NotRequired[int]
    timeout: NotRequired[float]
    result_timeout: NotRequired[float]
    type: Literal["webhook"]
    webhook: WebhookConfig


ToolInput: TypeAlias = ClientToolInput | CallToolInput | WebhookToolInput | AppToolInput | AgentToolInput | InternalToolInput | McpToolInput | HookToolInput | HttpToolInput


class ToolPage(TypedDict):
    data: list[Tool]
    next_cursor: str | None


class ToolsImport(TypedDict):
    tools: list[Any]
    resources: NotRequired[Any]
    resourceTemplates: NotRequired[Any]
    prompts: NotRequired[Any]
    nextCursor: NotRequired[Any]
    _meta: NotRequired[Any]


class ToolsetPage(TypedDict):
    data: list[Toolset]
    next_cursor: str | None
