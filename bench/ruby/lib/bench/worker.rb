# frozen_string_literal: true

module Bench
  # An object in a process of its own, so with its own heap, garbage and global settings.
  class Worker
    # Gives what the block returns in another process.
    def self.once(&block)
      worker = new("preparing the records") { block }
      worker.ask(:call)
    ensure
      worker&.stop
    end

    # The block makes the object. `label` starts the messages of its errors.
    def initialize(label, &)
      @label = label
      @pipe = IO.popen("-", "r+b")
      serve(&) unless @pipe
    end

    # Calls a method of the object.
    def ask(*message)
      tell(*message)
      answer
    end

    # Starts a call, whose result `answer` waits for.
    def tell(*message) = Marshal.dump(message, @pipe)

    def answer
      value = receive(@pipe)
      raise Error, "#{@label}: #{value.message}" if value.is_a?(Error)

      value
    rescue EOFError
      raise Error, "#{@label}: the process died"
    end

    # Later workers inherit this one's pipe, so closing it would not be enough.
    def stop
      Process.kill(:KILL, @pipe.pid)
      @pipe.close
    end

    private

    def serve
      object = nil
      reply { (object ||= yield).public_send(*receive($stdin)) } until $stdin.eof?
    ensure
      exit!
    end

    def reply
      $stdout.write(Marshal.dump(yield))
    rescue StandardError, ScriptError => e
      $stdout.write(Marshal.dump(Error.new(e.message)))
    ensure
      $stdout.flush
    end

    def receive(pipe) = Marshal.load(pipe) # rubocop:disable Security/MarshalLoad -- the other end is this program
  end
end
