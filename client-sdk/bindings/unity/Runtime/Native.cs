using System;
using System.Runtime.InteropServices;
using static System.Runtime.InteropServices.CallingConvention;

namespace Plaza
{
    /// <summary>libplaza. Every argument is blittable and nothing calls back, so neither Mono nor IL2CPP marshals anything.</summary>
    internal static unsafe class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "plaza";
#endif

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte* plaza_version();

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void plaza_client_config_defaults(ClientConfig* config, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_create(ClientConfig* config, IntPtr allocator, IntPtr* client, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void plaza_client_destroy(IntPtr client);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_set_profile(IntPtr client, byte* name, byte** outfit, int slots, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_set_ticket(IntPtr client, byte* ticket, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte* plaza_client_credential(IntPtr client);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_set_credential(IntPtr client, byte* credential, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_enet_open(byte* address, byte* serverKeys, Transport* transport, int size, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_connect(IntPtr client, Transport* transport, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_enter(IntPtr client, AvatarPose* pose, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void plaza_client_disconnect(IntPtr client);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void plaza_client_update(IntPtr client, long nowUs);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void plaza_client_get_info(IntPtr client, ClientInfo* info, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Error* plaza_client_disconnect_reason(IntPtr client);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr plaza_client_park(IntPtr client);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_set_input(IntPtr client, Steering* input, int size, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_set_pose(IntPtr client, AvatarPose* pose, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void plaza_client_get_pose(IntPtr client, AvatarPose* pose);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void plaza_client_get_movement(IntPtr client, Movement* movement, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void plaza_client_get_launch(IntPtr client, Vec3* velocity);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_set_tracking(IntPtr client, Tracking* tracking, int size, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint plaza_client_get_avatars(IntPtr client, IntPtr avatars, uint capacity, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int plaza_client_get_avatar(IntPtr client, ulong id, AvatarState* avatar, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int plaza_client_get_tracking(IntPtr client, ulong id, Tracking* tracking, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte* plaza_client_avatar_name(IntPtr client, ulong id);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte* plaza_client_avatar_outfit(IntPtr client, ulong id, int slot);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_set_playback(IntPtr client, ulong id, Playback playback, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_set_far_crowd(IntPtr client, int capacity, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint plaza_client_get_figures(IntPtr client, IntPtr figures, uint capacity, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_drive(IntPtr client, IntPtr secondary, IntPtr rig, DriveFlags flags, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int plaza_client_poll(IntPtr client, PlazaEvent* next, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte* plaza_client_event_text(IntPtr client);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte* plaza_client_event_name(IntPtr client);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte* plaza_client_event_sender(IntPtr client);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint plaza_client_event_fields(IntPtr client, IntPtr fields, uint capacity);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint plaza_client_get_attributes(IntPtr client, ulong id, IntPtr fields, uint capacity);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int plaza_client_get_attribute(IntPtr client, ulong id, byte* key, Field* field);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint plaza_client_attributes_version(IntPtr client, ulong id);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_set_attributes(IntPtr client, Field* fields, int count, ulong* request, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_act(IntPtr client, AvatarAction* action, int size, ulong* request, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int plaza_client_get_action(IntPtr client, ulong id, AvatarAction* action, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_travel(IntPtr client, int venue, ulong* request, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint plaza_client_get_props(IntPtr client, IntPtr props, uint capacity, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int plaza_client_get_prop(IntPtr client, ulong id, Prop* prop, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int plaza_client_get_venue_state(IntPtr client, int venue, VenueState* state, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint plaza_client_get_reachable(IntPtr client, IntPtr ids, uint capacity);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_interact(IntPtr client, ulong target, byte* name, Field* fields, int count, ulong* request, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_answer(IntPtr client, ulong offer, int accept, ulong* request, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_withdraw(IntPtr client, ulong offerRequest, ulong* request, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_request(IntPtr client, byte* name, Field* fields, int count, ulong* request, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_say(IntPtr client, SayScope scope, ulong to, byte* text, ulong* request, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_relate(IntPtr client, ulong target, RelationKind kind, ulong* request, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint plaza_client_get_relations(IntPtr client, IntPtr relations, uint capacity, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint plaza_client_get_holdings(IntPtr client, IntPtr holdings, uint capacity, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern long plaza_client_count(IntPtr client, HoldingKind kind, byte* name);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void plaza_park_get_info(IntPtr park, ParkInfo* info, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int plaza_park_get_venue(IntPtr park, int index, Venue* venue, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int plaza_park_get_fixture(IntPtr park, int index, Fixture* fixture, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int plaza_park_get_platform(IntPtr park, int number, Platform* platform, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr plaza_park_world(IntPtr park);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int plaza_world_locate(IntPtr world, ulong id, long timeUs, Placement* place);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int plaza_world_cast(IntPtr world, Probe* probe, Vec3 delta, Filter* filter, ParkHit* hit);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_rig_create(IntPtr allocator, IntPtr* rig, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_rig_read(IntPtr rig, byte* data, ulong size, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_rig_finish(IntPtr rig, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void plaza_rig_release(IntPtr rig);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int plaza_rig_count(IntPtr rig, RigList list);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int plaza_rig_find(IntPtr rig, RigList list, byte* name);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte* plaza_rig_name(IntPtr rig, RigList list, int index);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int plaza_rig_get_bone(IntPtr rig, int bone, int* parent, BonePose* rest);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void plaza_secondary_config_defaults(SecondaryConfig* config, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_secondary_create(SecondaryConfig* config, IntPtr allocator, IntPtr* secondary, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void plaza_secondary_destroy(IntPtr secondary);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_secondary_dress(IntPtr secondary, ulong id, IntPtr rig, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_secondary_animate(IntPtr secondary, ulong id, int* bones, BonePose* poses, int count, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_secondary_notify(IntPtr secondary, ulong id, CharacterFlags flags, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_secondary_set_view(IntPtr secondary, Vec3 eye, Vec3 forward, float halfAngle, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_secondary_limit_detail(IntPtr secondary, ulong id, Detail detail, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void plaza_secondary_set_world(IntPtr secondary, IntPtr world, long timeUs, float ground);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_secondary_update(IntPtr secondary, float seconds, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint plaza_secondary_get_joints(IntPtr secondary, ulong id, IntPtr joints, uint capacity);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint plaza_secondary_get_bones(IntPtr secondary, ulong id, IntPtr poses, uint capacity);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint plaza_secondary_get_points(IntPtr secondary, ulong id, uint strand, IntPtr points, uint capacity);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint plaza_client_get_bodies(IntPtr client, IntPtr bodies, uint capacity, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int plaza_client_get_body(IntPtr client, ulong id, ShownBody* body, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int plaza_client_get_body_info(IntPtr client, ulong id, BodyInfo* info, int size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint plaza_client_get_body_triangles(IntPtr client, ulong id, IntPtr corners, uint capacity);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern ulong plaza_client_body_in_reach(IntPtr client, BodyUses uses);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_kick(IntPtr client, ulong body, Vec3 velocity, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_grab(IntPtr client, ulong body, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_throw(IntPtr client, Vec3 velocity, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_board(IntPtr client, ulong body, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_leave_seat(IntPtr client, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status plaza_client_set_controls(IntPtr client, VehicleInput* controls, Error* error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int plaza_client_get_stance(IntPtr client, ulong id, Stance* stance, int size);
    }
}
