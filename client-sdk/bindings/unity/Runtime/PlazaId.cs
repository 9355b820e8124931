using System;
using System.Runtime.InteropServices;

namespace Plaza
{
    public enum IdKind { Avatar = 0, Park = 1, Venue = 2, Prop = 3, Contact = 4, Body = 5 }

    /// <summary>Names an avatar, the park, a venue, a prop, a contact or a body. The default names nothing.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct PlazaId : IEquatable<PlazaId>
    {
        const int KindShift = 60;

        readonly ulong bits;

        public PlazaId(ulong value) { bits = value; }

        public static PlazaId None => default(PlazaId);
        public static PlazaId Park => new PlazaId((ulong)IdKind.Park << KindShift);
        public static PlazaId OfVenue(int index) => new PlazaId((ulong)IdKind.Venue << KindShift | unchecked((uint)index));

        public ulong Value => bits;
        public IdKind Kind => (IdKind)(bits >> KindShift);

        /// <summary>The index of a venue, or -1 for any other kind.</summary>
        public int Venue => Kind == IdKind.Venue ? unchecked((int)bits) : -1;

        public bool Equals(PlazaId other) => bits == other.bits;
        public override bool Equals(object other) => other is PlazaId && Equals((PlazaId)other);
        public override int GetHashCode() => bits.GetHashCode();
        public override string ToString() => bits.ToString();
        public static bool operator ==(PlazaId a, PlazaId b) => a.bits == b.bits;
        public static bool operator !=(PlazaId a, PlazaId b) => a.bits != b.bits;
    }
}
