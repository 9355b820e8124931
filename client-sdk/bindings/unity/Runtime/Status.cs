using System;
using System.Runtime.InteropServices;

namespace Plaza
{
    /// <summary>How a call, a request or a session ended, as in base.h. Later versions may add values.</summary>
    public enum Status
    {
        Ok = 0,
        Argument = 1,
        State = 2,
        Memory = 3,
        Config = 4,
        StaleId = 5,
        Limit = 6,
        File = 7,
        Network = 8,
        AddressInUse = 9,
        Timeout = 10,
        Protocol = 11,
        Version = 12,
        ServerFull = 13,
        ServerStopped = 14,
        Refused = 15,
        ServerBusy = 16,
        ServerKey = 17,
        Ticket = 18,
        Replaced = 19,
        Kicked = 20,
        Banned = 21,
        Store = 22,
        Conflict = 23,
        Lacking = 24,
        OutOfReach = 25,
        Declined = 26,
    }

    /// <summary>A call was refused. The message names the place and the cause.</summary>
    public sealed class PlazaException : Exception
    {
        internal PlazaException(Status status, string message) : base(message) { Status = status; }

        public Status Status { get; }
    }

    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct Error
    {
        public Status status;
        public int cause;
        public fixed byte message[504];

        public static void Check(Status status, Error* error)
        {
            if (status != Status.Ok) throw new PlazaException(status, Utf8.Read(error->message));
        }
    }
}
