using System.Runtime.InteropServices;

namespace Plaza
{
    /// <summary>As in client.h. Skip kinds that you do not know: later versions add some.</summary>
    public enum EventKind
    {
        Ready = 1,
        Disconnected = 2,
        Placed = 3,
        ZoneEntered = 4,
        ZoneExited = 5,
        AvatarEntered = 6,
        AvatarLeft = 7,
        AvatarProfile = 8,
        AvatarJumped = 9,
        Overflow = 10,
        FixtureChanged = 11,
        ParkComplete = 12,
        Announcement = 13,
        Interrupted = 14,
        Resumed = 15,
        Restarted = 16,
        TicketNeeded = 17,
        AccountReady = 18,
        Reply = 19,
        AttributesChanged = 20,
        ActionStarted = 21,
        ActionEnded = 22,
        ReachEntered = 23,
        ReachLeft = 24,
        PropAdded = 25,
        PropChanged = 26,
        PropRemoved = 27,
        VenueChanged = 28,
        Offer = 29,
        OfferEnded = 30,
        Message = 31,
        Notice = 32,
        HoldingChanged = 33,
        RelationChanged = 34,
        Queued = 35,
        Credential = 36,
        Launched = 37,
        BodyAdded = 38,
        BodyRemoved = 39,
        StanceChanged = 40,
    }

    public enum PlacedReason { Teleport = 0, TooFast = 1, Blocked = 2, Flying = 3, TooSteep = 4, VenueFull = 5, Stance = 6 }

    public enum ZoneReason { Moved = 0, Placed = 1, AvatarLeft = 2, Removed = 3, ConnectionLost = -1 }

    public enum RestartReason { Lost = 0, Moved = 1, Portal = 2 }

    public enum ActionEnd { Finished = 0, Interrupted = 1 }

    /// <summary>Its texts and fields are read from the client, starting with <see cref="PlazaClient.EventText"/>.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct PlazaEvent
    {
        EventKind kind;
        int reason;
        PlazaId subject;
        long timeUs;
        int fixture;
        uint reserved;
        ulong number;

        public EventKind Kind => kind;
        /// <summary>The avatar, prop, body, venue or contact that it is about, or that it is from.</summary>
        public PlazaId Subject => subject;
        /// <summary>On the clock of <see cref="PlazaClient.Update(long)"/>.</summary>
        public long TimeUs => timeUs;
        /// <summary>Of zone and fixture events: an index for <see cref="Park.TryGetFixture"/>.</summary>
        public int Fixture => fixture;
        /// <summary>Of a request, an offer or an action; or the position in a queue.</summary>
        public ulong Number => number;

        /// <summary>Of Disconnected, Reply and OfferEnded.</summary>
        public Status Status => (Status)reason;
        /// <summary>Of Placed.</summary>
        public PlacedReason PlacedReason => (PlacedReason)reason;
        /// <summary>Of ZoneEntered and ZoneExited.</summary>
        public ZoneReason ZoneReason => (ZoneReason)reason;
        /// <summary>Of Restarted.</summary>
        public RestartReason RestartReason => (RestartReason)reason;
        /// <summary>Of ActionEnded.</summary>
        public ActionEnd ActionEnd => (ActionEnd)reason;
        /// <summary>Of Message.</summary>
        public SayScope Scope => (SayScope)reason;
        /// <summary>Of HoldingChanged.</summary>
        public HoldingKind HoldingKind => (HoldingKind)reason;
        /// <summary>Of BodyRemoved: it broke, so the host may add small debris.</summary>
        public bool Broke => kind == EventKind.BodyRemoved && reason == 1;
        /// <summary>Of StanceChanged.</summary>
        public StanceKind Stance => (StanceKind)reason;
    }
}
