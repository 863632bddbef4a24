-- The job ledger. Every change of a job's state is one operation here, so it is atomic and safe to run twice.
-- Redis does not undo a script that fails, so each operation checks first and writes last.
--
--   paraph:job:<id>  hash: version, job_id, job (JSON as submitted), stream, generation, state, stage, attempts,
--                    queued_at, token, outage_since, input:<stage>, outcome (JSON), dead_entry
--   paraph:due       sorted set of every unfinished job, by when the sweeper should next look at it
--   paraph:claimed   hash: for each Celery list, the latest queued_at of a job claimed from it
--
-- States: queued -> running -> queued (next stage) | waiting (to be tried again) | done | dead -> queued | dropped

local DUE, CLAIMED, DEAD = 'paraph:due', 'paraph:claimed', 'paraph:dead'
local FIRST_STAGE, VERSION = 'preprocess', 1
local LOOK_AGAIN_MS = 2000

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local function key(id) return 'paraph:job:' .. id end
local function get(id, ...) return unpack(redis.call('HMGET', key(id), ...)) end
local function set(id, ...) redis.call('HSET', key(id), ...) end

-- The Celery list of a stage. Urgent jobs have priority 0, which has no suffix.
local function list_of(stage, stream) return stream == 'paraph:jobs:urgent' and stage or stage .. ':1' end

local function holds(id, token)
  local state, current = get(id, 'state', 'token')
  return state == 'running' and current == token
end

-- Returns the wake-up call that the caller must send.
local function enqueue(id, stage)
  set(id, 'state', 'queued', 'stage', stage, 'queued_at', now)
  redis.call('ZADD', DUE, now + LOOK_AGAIN_MS, id)
  return {id, stage, (get(id, 'stream'))}
end

local function close(id, state, outcome)
  set(id, 'state', state, 'outcome', outcome)
  redis.call('HDEL', key(id), 'input:features', 'input:match', 'input:classify', 'token', 'queued_at', 'outage_since')
  redis.call('ZREM', DUE, id)
end

local function bury(id, cause, message)
  local job_id, job, generation, stage, attempts = get(id, 'job_id', 'job', 'generation', 'stage', 'attempts')
  local head = cjson.encode({
    letter_id = id, job_id = job_id, generation = tonumber(generation), stage = stage, cause = cause,
    message = message, attempts = tonumber(attempts), version = VERSION,
  })
  local letter = head:sub(1, -2) .. ',"job":' .. job .. '}'
  set(id, 'dead_entry', redis.call('XADD', DEAD, '*', 'job_id', job_id, 'json', letter))
  close(id, 'dead', letter)
end

local function wait(id, delay_ms)
  set(id, 'state', 'waiting')
  redis.call('ZADD', DUE, now + delay_ms, id)
end

local function crashed(id, max_attempts, message)
  if tonumber((get(id, 'attempts'))) >= tonumber(max_attempts) then return bury(id, 'crashed', message) end
  redis.call('HINCRBY', key(id), 'attempts', 1)
  wait(id, 0)
end

local function open(id, job_id, job, stream, stage)
  set(id, 'version', VERSION, 'job_id', job_id, 'job', job, 'stream', stream, 'generation', 1, 'stage', stage,
    'attempts', 1)
end

local operations = {}

-- Moves one entry from an intake stream into the ledger.
function operations.admit(stream, entry, id, job)
  if #redis.call('XRANGE', stream, entry, entry) == 0 then return false end
  local first, wake = get(id, 'job'), false
  if not first then
    open(id, id, job, stream, FIRST_STAGE)
    wake = enqueue(id, FIRST_STAGE)
  elseif first ~= job then
    local letter_id = id .. '~' .. redis.sha1hex(job):sub(1, 12)
    if not get(letter_id, 'job') then
      open(letter_id, id, job, stream, 'intake')
      bury(letter_id, 'job_id_conflict', 'another job has this id; submit this one again under a new id')
    end
  end
  redis.call('XDEL', stream, entry)
  return wake
end

function operations.claim(id, stage, token, lease_ms)
  local state, current, stream, queued_at = get(id, 'state', 'stage', 'stream', 'queued_at')
  if not holds(id, token) then
    if state ~= 'queued' or current ~= stage then return false end
    set(id, 'state', 'running', 'token', token)
    redis.call('ZADD', DUE, now + lease_ms, id)
    local list = list_of(stage, stream)
    if tonumber(queued_at) > tonumber(redis.call('HGET', CLAIMED, list) or 0) then
      redis.call('HSET', CLAIMED, list, queued_at)
    end
  end
  return {get(id, 'job', 'stream', 'generation', 'input:' .. stage)}
end

-- With no input, the job goes back to a stage that it has been through.
function operations.advance(id, token, stage, input)
  if not holds(id, token) then return false end
  if input then set(id, 'input:' .. stage, input) end
  return enqueue(id, stage)
end

function operations.finish(id, token, stream, outcome, keep_ms)
  if not holds(id, token) then return false end
  redis.call('XADD', stream, '*', 'job_id', id, 'json', outcome)
  close(id, 'done', outcome)
  redis.call('PEXPIRE', key(id), keep_ms)
  return true
end

function operations.refuse(id, token, cause, message)
  if holds(id, token) then bury(id, cause, message) end
end

function operations.crash(id, token, max_attempts, message)
  if holds(id, token) then crashed(id, max_attempts, message) end
end

-- An outage spends time, not attempts. The pause grows with the outage, up to half a minute.
function operations.postpone(id, token, stage, limit_ms, jitter, cause, message)
  if not holds(id, token) then return end
  local since = tonumber(get(id, 'outage_since') or now)
  if now - since >= tonumber(limit_ms) then return bury(id, cause, message) end
  set(id, 'outage_since', since, 'stage', stage)
  wait(id, math.floor(math.min(500 + (now - since) / 2, 30000) * jitter))
end

function operations.sweep(max_attempts, count)
  local wakes = {}
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', DUE, '-inf', now, 'LIMIT', 0, count)) do
    local state, stage, stream, queued_at = get(id, 'state', 'stage', 'stream', 'queued_at')
    if state == 'running' then
      crashed(id, max_attempts, 'the worker died or ran past its time limit on every attempt')
      state = get(id, 'state')
    end
    if state == 'waiting' then
      wakes[#wakes + 1] = enqueue(id, stage)
    elseif state == 'queued' then
      -- Waiting in a backlog is no failure. The message is lost only if its list is empty or has moved past it.
      local list = list_of(stage, stream)
      local overtaken = tonumber(redis.call('HGET', CLAIMED, list) or 0) > queued_at + LOOK_AGAIN_MS
      if overtaken or redis.call('LLEN', list) == 0 then
        wakes[#wakes + 1] = enqueue(id, stage)
      else
        redis.call('ZADD', DUE, now + LOOK_AGAIN_MS, id)
      end
    else
      redis.call('ZREM', DUE, id)
    end
  end
  return wakes
end

-- Both name the generation, so that a repeated call cannot act on the job's next dead letter.
local function dead_entry(id, generation)
  local state, current, entry = get(id, 'state', 'generation', 'dead_entry')
  return state == 'dead' and current == generation and entry
end

function operations.retry(id, generation)
  local entry = dead_entry(id, generation)
  if not entry or get(id, 'job_id') ~= id then return false end
  set(id, 'generation', generation + 1, 'attempts', 1, 'stage', FIRST_STAGE)
  wait(id, 0)
  redis.call('HDEL', key(id), 'outcome', 'dead_entry')
  redis.call('XDEL', DEAD, entry)
  return true
end

function operations.drop(id, generation, keep_ms)
  local entry = dead_entry(id, generation)
  if not entry then return false end
  set(id, 'state', 'dropped')
  redis.call('PEXPIRE', key(id), keep_ms)
  redis.call('XDEL', DEAD, entry)
  return true
end

return operations[ARGV[1]](unpack(ARGV, 2))
