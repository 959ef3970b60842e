using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Replay
{
    /// <summary>
    /// Decides, wherever a value holds an object of a class, whether that is written in full or as a reference.
    /// Most states reach no object twice, so it first hopes so, and takes one pass. Otherwise it takes two: a survey
    /// that finds each object's home, and a pass that follows the plan.
    /// </summary>
    internal sealed unsafe class ObjectGraph
    {
        private const int FirstCheckBytes = 1 << 16;
        private const int DeepestSketch = 3;

        private static readonly Member More = new Member(References.MoreMember, Shape.List(Shape.Any));
        private static readonly TaggedShape Wrapper = TaggedShape.Of(
            "value and more", Shape.Struct(new[] { new Member(References.ValueMember, Shape.Any), More }));

        /// <summary>This is set during the survey, whose bytes are dropped. Codecs tell it each step.</summary>
        public Homes Survey;

        private readonly PackedWriter writer;
        private readonly SeenObjects seen = new SeenObjects();
        private readonly HashSet<long> seenIds = new HashSet<long>();
        private readonly ObjectValues values;
        private readonly Homes homes;
        private readonly HomePaths paths;
        private Pass pass;
        private bool lastNeededPlan;
        private int checkBytes = FirstCheckBytes;
        private int sketchDepth;
        // The planned pass meets objects in the survey's order. These delimit the links of the current object.
        private int nextLink, endLink;
        private TaggedShape root, rootWithMore;

        public ObjectGraph(PackedWriter writer)
        {
            this.writer = writer;
            values = new ObjectValues(writer);
            homes = new Homes(writer, values);
            paths = new HomePaths(writer, homes);
        }

        private enum Pass { Tree, Hopeful, GivenUp, Survey, Planned, Sketch, Shallow }

        /// <summary>Whether the bytes are only for sorting or comparing, and make no valid value.</summary>
        public bool IsSketch => pass >= Pass.Sketch;

        public void PackRoot(object value)
        {
            Survey = null;
            if (writer.Form == Form.Tree) Run(Pass.Tree, value);
            else if (lastNeededPlan || !PackHopefully(value)) PackByPlan(value);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Pack(object value, FieldsCodec codec, bool namesType)
        {
            if (pass == Pass.Hopeful && writer.Depth < Homes.DeepestHome && writer.Length < checkBytes)
            {
                if (codec.IsEntity) SeeEntity(value, codec);
                else seen.Add(value);
                codec.PackWhole(writer, value, namesType);
            }
            else PackCarefully(value, codec, namesType);
        }

        /// <summary>Whether these objects, which come next, are all written in full. Then call PackAll.</summary>
        public bool AreWhole(int count)
        {
            if (pass != Pass.Planned) return pass == Pass.Tree || (pass == Pass.Hopeful && IsStillHopeful());
            if (count > endLink - nextLink) throw Changed();
            for (int link = nextLink; link < nextLink + count; ++link)
            {
                if (!homes.IsWhole(homes.Links[link])) return false;
            }
            return true;
        }

        /// <summary>Packs the fields of objects that have exactly the codec's type, with no tags.</summary>
        public void PackAll(object[] objects, int count, FieldsCodec codec)
        {
            if (pass == Pass.Hopeful && !codec.IsEntity) seen.Add(objects, count);
            for (int i = 0; pass == Pass.Hopeful && codec.IsEntity && i < count; ++i) SeeEntity(objects[i], codec);
            int firstLink = nextLink, outerEnd = endLink, index = 0;
            try
            {
                if (codec.Row != null) codec.Row.Pack(writer, objects, count);
                else
                {
                    for (; index < count; ++index)
                    {
                        if (pass == Pass.Planned) Enter(homes.Steps[homes.Links[firstLink + index]].Target);
                        fixed (byte* place = &FieldMemory.Of(objects[index]).First) codec.PackFields(writer, place);
                    }
                }
            }
            catch (JsonFault fault)
            {
                throw fault.Within(index);
            }
            nextLink = firstLink + count;
            endLink = outerEnd;
        }

        /// <summary>Writes bytes to sort a value by. They do not depend on where any object has its home.</summary>
        public void Sketch(Codec codec, byte* place)
        {
            Pass outer = pass;
            Homes survey = Survey;
            if (outer != Pass.Sketch) sketchDepth = 0;
            pass = Pass.Sketch;
            Survey = null;
            try
            {
                codec.Pack(writer, place);
            }
            finally
            {
                pass = outer;
                Survey = survey;
            }
        }

        /// <summary>
        /// Writes an object's fields as a block would have them, but lists the objects in them in ObjectValues.Held.
        /// Returns false if it cannot be stored, which a later pass reports.
        /// </summary>
        public bool PackShallowly(object value, FieldsCodec codec)
        {
            int depth = writer.Depth, blocks = writer.HashedBlocks, sorted = writer.Sorter.Count;
            bool wasTyped = writer.IsInTypedValue;
            pass = Pass.Shallow;
            Survey = null;
            writer.Depth = 0;
            writer.HashedBlocks = 1;
            try
            {
                codec.PackWhole(writer, value, false);
                return true;
            }
            catch (JsonFault)
            {
                return false;
            }
            finally
            {
                pass = Pass.Survey;
                Survey = homes;
                writer.Depth = depth;
                writer.HashedBlocks = blocks;
                writer.Sorter.Count = sorted;
                writer.IsInTypedValue = wasTyped;
            }
        }

        // Two entities with one id may be equal, and a view then holds only one of them.
        private void SeeEntity(object value, FieldsCodec codec)
        {
            if (!seenIds.Add(values.HashOfId(value, codec))) pass = Pass.GivenUp;
        }

        private void Run(Pass chosen, object value)
        {
            pass = chosen;
            writer.Restart();
            Codec.Any.PackOrNull(writer, value);
        }

        private bool PackHopefully(object value)
        {
            try
            {
                Run(Pass.Hopeful, value);
                return pass == Pass.Hopeful && seen.AllDiffer();
            }
            finally
            {
                seen.Clear();
                seenIds.Clear();
            }
        }

        // Shared objects could make the bytes grow without bound, so this looks for them whenever those have doubled.
        private bool IsStillHopeful()
        {
            if (writer.Depth >= Homes.DeepestHome || (writer.Length >= checkBytes && !seen.AllDiffer()))
            {
                pass = Pass.GivenUp;
            }
            else if (writer.Length >= checkBytes) checkBytes = (int)Math.Min(2L * writer.Length, int.MaxValue);
            return pass == Pass.Hopeful;
        }

        private void PackByPlan(object value)
        {
            try
            {
                pass = Pass.Survey;
                Survey = homes;
                lastNeededPlan = homes.Find(value);
                Survey = null;
                pass = Pass.Planned;
                writer.Restart();
                Enter(0);
                bool isWrapped = homes.More.Count > 0 && !(Codec.Of(value.GetType()) is FieldsCodec);
                paths.Restart(isWrapped);
                if (isWrapped) writer.Tag(Wrapper);
                Codec.Any.PackOrNull(writer, value);
                if (homes.More.Count == 0) return;
                if (!isWrapped) AddMoreToRoot();
                PackMore();
            }
            finally
            {
                homes.Clear();
            }
        }

        // The list follows the root's last field, so only the root's tag has to change.
        private void AddMoreToRoot()
        {
            TaggedShape written = writer.ShapeOf(BitConverter.ToInt32(writer.Bytes, PackedWriter.HeaderBytes));
            if (root != written)
            {
                var members = new List<Member>(written.Shape.Members) { More };
                rootWithMore = TaggedShape.Of(written.Name + " and more", Shape.Struct(members));
                root = written;
            }
            int end = writer.Length;
            writer.Length = PackedWriter.HeaderBytes;
            writer.Tag(rootWithMore);
            writer.Length = end;
        }

        private void PackMore()
        {
            writer.Int32(homes.More.Count);
            writer.Depth = Homes.DepthOfMore;
            for (int index = 0; index < homes.More.Count; ++index)
            {
                Homes.Node node = homes.Nodes[homes.More[index]];
                Enter(homes.More[index]);
                try
                {
                    node.Codec.PackWhole(writer, node.Value, false);
                }
                catch (JsonFault fault)
                {
                    throw fault.Within(index).Within(More.Name);
                }
            }
        }

        private void PackCarefully(object value, FieldsCodec codec, bool namesType)
        {
            if (pass == Pass.Survey) homes.Link(value, codec);
            else if (pass == Pass.Planned) PackPlanned(value, codec, namesType);
            else if (pass == Pass.Tree) codec.PackWhole(writer, value, namesType);
            else if (pass == Pass.Sketch) PackSketch(value, codec);
            else if (pass == Pass.Hopeful && IsStillHopeful()) Pack(value, codec, namesType);
            else if (pass == Pass.Shallow)
            {
                writer.Tag(codec.WholeShape(namesType));
                values.Held.Add(value);
            }
            else writer.Tag(TaggedShape.Null);
        }

        private void PackPlanned(object value, FieldsCodec codec, bool namesType)
        {
            if (nextLink == endLink) throw Changed();
            int step = homes.Links[nextLink++], target = homes.Steps[step].Target;
            if (homes.Nodes[target].Codec != codec) throw Changed();
            if (!homes.IsWhole(step))
            {
                writer.Tag(codec.ReferenceShape(namesType));
                paths.Pack(homes.Nodes[target].Home);
                codec.PackId(writer, value);
                return;
            }
            int outerNext = nextLink, outerEnd = endLink;
            Enter(target);
            codec.PackWhole(writer, value, namesType);
            nextLink = outerNext;
            endLink = outerEnd;
        }

        private void PackSketch(object value, FieldsCodec codec)
        {
            // The id goes first, so that an object keeps its place when its other fields change.
            codec.PackId(writer, value);
            if (sketchDepth == DeepestSketch || (sketchDepth > 0 && codec.Id != null && codec.HasLinks)) return;
            ++sketchDepth;
            codec.PackWhole(writer, value, false);
            --sketchDepth;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private void Enter(int node)
        {
            nextLink = homes.Nodes[node].FirstLink;
            endLink = homes.Nodes[node].EndLink;
        }

        private static JsonFault Changed() =>
            new JsonFault("it changed while it was read; let no other thread or iterator change it");
    }
}
